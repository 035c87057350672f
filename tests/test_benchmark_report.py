from benchmarks.report import Report


def test_a_target_with_its_own_baseline_is_reported_without_a_floor():
    report = Report()
    report.add("proof", {"gate": 2.0, "source": 5.0})
    assert "| 5,000 ms | 2.50 × | 2 × | **missed** |" in str(report)


def test_growth_is_left_out_where_the_smaller_size_was_not_measured():
    report = Report()
    report.add("floor", {"paint": 0.5, "key": 0.005, "megabytes": 30})
    report.add(100_000, {"paint": 1.0})
    assert "| 1,000 ms | 2.00 E | 2.3 E | met |" in str(report)
    assert "Growth" not in str(report)
