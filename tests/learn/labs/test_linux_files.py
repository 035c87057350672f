"""Permissions, links, blocks and times. Each line is typed in a fresh lab."""

import pytest

from tests.support.linux import lab_of, said

SETUP = {
    "files": [
        {"path": "/w/a", "content": "one\n"},
        {"path": "/w/d/big", "content": "x" * 5000},
        {"path": "/w/secret", "content": "key\n", "mode": "600", "owner": "root"},
    ]
}
OLD = "touch -t 202001020304 a d"

# The output's lines are joined with a bar.
WORKS = {
    "sudo cat secret; echo new | sudo tee secret; sudo false; echo $?": "key|new|1",
    "chown operator secret; cat secret": "key",
    "chmod 200 a; echo two >> a; chmod 400 a; cat a": "one|two",
    "chmod 0 a; mv a b; rm -f b secret; ls": "d",
    "chmod 100 d; wc -c < d/big": "5000",
    "chmod -R 0 d; chmod -R u+rwX d; stat -c %a d d/big": "700|600",
    "chmod 640 a; chmod o=g,+x a; stat -c %a a": "755",
    "chmod +w a; stat -c %a a": "644",
    "chmod 400 a; [ -r a ] && echo r; [ -w a ] || echo w; test ! -r secret && echo s": "r|w|s",
    "type cd; [ -r = -r ] && [ ! -f z ] && echo yes": "cd is a shell builtin|yes",
    "seq 2 | while read n; do [ -w a ] && touch $n && cp $n c$n; done; ls c*": "c1|c2",
    "cat a | sort > b; cat b": "one",
    "tar -c a | (cd d && tar -x); cat d/a": "one",
    "umask 077; touch b; echo > c; mkdir e; cp a f; stat -c %a b c e f": "600|600|700|600",
    "umask; umask g-r,o=; umask; umask -S": "0022|0067|u=rwx,g=x,o=",
    "ln a b; echo two >> b; stat -c %h a; rm a; cat b; stat -c %h b": "2|one|two|1",
    "ln a b; chmod 600 b; stat -c %a a; stat -c %i a b | uniq | wc -l": "600|1",
    "ln -s d l; ln -sfn a l; cat l; stat -c %h . d": "one|3|2",
    "du -s d; du -ah d; du -sc a d": "12\td|8.0K\td/big|12K\td|4\ta|12\td|16\ttotal",
    "ln d/big d/same; du d": "12\td",
    f"{OLD}; cp -p a b; cp -a d e; stat -c %Y b e": "1577934240|1577934240",
    f"{OLD}; cp a b; find b -newer a": "b",
    f"{OLD}; tar -cf t a d; rm -r a d; tar -xf t; stat -c %Y a d": "1577934240|1577934240",
    f"{OLD}; gzip a; gunzip a.gz; ls -l a": "-rw-r--r-- 1 operator operator 4 Jan  2  2020 a",
    "chmod 500 d; tar -cf t d; mkdir e; tar -xf t -C e; stat -c %a e/d; ls e/d": "500|big",
}

DENIED = [
    *(f"{reader} secret" for reader in ("cat", "cat <", "grep k", "sed p", "gzip", "tar -cf t")),
    "cp secret b",
    "echo x > secret",
    "sudo true; cat secret",
    "chmod 444 a; echo x >> a",
    "chmod 444 d/big; cp a d/big",
    "chmod 300 d; ls d",
    "chmod 600 d; cat d/big",
    "chmod 600 d; cd d",
    *(f"chmod 500 d; {each}" for each in ("touch d/n", "rm d/big", "mkdir d/n", "mv d/big .")),
]


@pytest.mark.parametrize("line", WORKS)
async def test_files_behave_as_on_linux(line):
    assert await said(await lab_of(SETUP), line) == WORKS[line].replace("|", "\n")


@pytest.mark.parametrize("line", DENIED)
async def test_a_missing_permission_is_refused(line):
    lab = await lab_of(SETUP)
    result = await lab.execute(line)
    assert "Permission denied" in result.stderr and result.failed and not result.stdout
    assert await said(lab, "sudo cat secret a; sudo wc -c d/big") == "key\none\n5000 d/big"


async def test_conditions_see_files_that_the_learner_cannot():
    lab = await lab_of(SETUP)
    await said(lab, "chmod 0 /w")
    assert await lab.holds("file_content_equals", path="/w/secret", value="key")
    assert not await lab.holds("path_missing", path="/w/d/big")


async def test_a_umask_stays_in_the_shell_that_set_it():
    lab = await lab_of(SETUP)
    await said(lab, "umask 027; (umask 0); echo 'umask 0' > s; sh s")
    assert await said(lab, "touch b; stat -c %a b") == "640"
