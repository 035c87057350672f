from half import half


def quarter(n):
    return half(half(n))
