"""Each line is typed in a fresh lab."""

import pytest

from tests.support.linux import lab_of, said

SETUP = {
    "files": [
        {"path": "/w/a", "content": "b 2\na 10\na 10\nC 3\n"},
        {"path": "/w/c.csv", "content": "1,2,3\nnone\n"},
        {"path": "/w/.hidden"},
        {"path": "/w/d/x.log", "content": "ERROR one\ninfo two\n"},
        {"path": "/w/d/e/Y.LOG", "content": "errors\n"},
        {"path": "/srv/key", "content": "old\n", "mode": "6770", "owner": "web"},
        {"path": "/srv/old.log.gz", "content": "rotated\n"},
    ],
    "directories": [{"path": "/srv/drop", "mode": "1733"}],
    "archives": [
        {"path": f"/srv/{name}", "entries": [{"path": "bin/go", "content": "pwd", "mode": "4711"}]}
        for name in ("kit.tar", "kit.tar.gz")
    ],
    "processes": [
        {"pid": 42, "command": "/usr/bin/worker --loop", "running": True},
        {"pid": 7, "command": "web-api", "running": True},
        {"pid": 9, "command": "worker --done"},
    ],
}
PIDS = "ps -o pid="

# The output's lines are joined with a bar.
WORKS = {
    "awk '{print $2}' a": "2|10|10|3",
    "basename d/x.log; dirname d/x.log": "x.log|d",
    "cat c.csv d/e/Y.LOG; less d/e/Y.LOG": "1,2,3|none|errors|errors",
    "cd d; pwd; cd -; cd; pwd": "/w/d|/w|/home/operator",
    "chmod 640 a; stat -c '%a %A' a": "640 -rw-r-----",
    "chmod u+xs,o= a; chmod -x c.csv; stat -c %a a c.csv": "4740|644",
    "chmod -R go-rx d; stat -c %a d/e d/e/Y.LOG": "700|600",
    "cp -r d n; cp -r d n; cp -t n a; ls n n/d": "n:|a|d|e|x.log||n/d:|e|x.log",
    "mkdir n; cp -r d/. n; cp -n a n/x.log; wc -l n/x.log": "2 n/x.log",
    "cp a /dev/null; cp /dev/null a; wc -c < a": "0",
    "cut -s -d, -f2,3 c.csv; cut -d, -f1 c.csv": "2,3|1|none",
    "du -sb d; du -ab d/e; du -sh d/x.log": "26\td|7\td/e/Y.LOG|7\td/e|4.0K\td/x.log",
    "echo -n a; echo b; printf '%s-%d\\n' c 1": "ab|c-1",
    "export A='x y'; B=1; env | grep -E '^(A|B|HOME|USER)='": (
        "A=x y|HOME=/home/operator|USER=operator"
    ),
    "false || echo a; true && echo b; false && echo c; echo $?": "a|b|1",
    "find . -name '*.log'; find d -iname 'y*' -type f": "./d/x.log|d/e/Y.LOG",
    "find d -type f -exec grep -l ERROR {} \\;": "d/x.log",
    "grep -ril error d | sort; grep -n C a; grep -vc a a": "d/e/Y.LOG|d/x.log|4:C 3|2",
    "grep -q b a && grep -F . a; grep -rwi error d; grep -E 'b|C' a": "d/x.log:ERROR one|b 2|C 3",
    "gzip a; ls; gunzip a.gz; head -n 1 a": "a.gz|c.csv|d|b 2",
    "gzip -k c.csv; zcat c.csv.gz | gzip | gzip -d; ls c*": "1,2,3|none|c.csv|c.csv.gz",
    "gunzip /srv/old.log.gz; cat /srv/old.log": "rotated",
    "ls -a; ls -Ar": ".|..|.hidden|a|c.csv|d|d|c.csv|a|.hidden",
    "ls -R d; ls -dF d; ls -S c.csv a": "d:|e|x.log||d/e:|Y.LOG|d/|a|c.csv",
    "ls -la /srv/drop | cut -c1-10": "total 8|drwx-wx-wt|drwxr-xr-x",
    "ls -l d | wc -l; ls -lh d | head -n 1; ls -l a | wc -l": "3|total 8.0K|1",
    "ls -lh /srv/kit.tar | awk '{print $5}'": "10K",
    "ls /bin | true; seq 50000 | gzip | gunzip | head -n 1": "1",
    "mkdir -p n/m n; mkdir -m 700 k; stat -c '%a %F' n/m k": "755 directory|700 directory",
    "mv a d; mv d n; mv c.csv n/x.log; ls . n; head -n 1 n/x.log": ".:|n||n:|a|e|x.log|1,2,3",
    "rm a; rm -rf d nothing; ls": "c.csv",
    "rm d/x.log d/e/*; rmdir -p d/e; ls": "a|c.csv",
    "ln -s d l; ls l; mv l m; rm m; ls d": "e|x.log|e|x.log",
    "sed -n 's/a/X/p' a; sed -i 's/,/;/' c.csv; head -n 1 c.csv": "X 10|X 10|1;2,3",
    "sed -E -i 's/([0-9])/<\\1>/g' c.csv; head -n 1 c.csv": "<1>,<2>,<3>",
    "echo 'cd d; export Z=1; false' > s; sh s; echo $? $Z $PWD": "1 /w",
    "printf '#!/bin/sh\\ncd d\\npwd' > s; chmod 700 s; ./s; pwd": "/w/d|/w",
    "cut -d' ' -f2 a | sort -nru": "10|3|2",
    "tail -n 1 a; tail -n +2 c.csv": "C 3|none",
    "tar -cf t d; tar -tf t": "d/|d/e/|d/e/Y.LOG|d/x.log",
    "tar czf t -C d .; mkdir n; tar xvf t -C n e; ls n": "./e/|./e/Y.LOG|e",
    "tar -c --exclude='*.log' d | tar -x --strip-components=1; ls . e": ".:|a|c.csv|d|e||e:|Y.LOG",
    "tar -xzOf /srv/kit.tar.gz bin/go": "pwd",
    "touch n; stat -c '%s %a %U' n; whoami": "0 644 operator|operator",
    "echo aab-c | tr -d - | tr -s a | tr a-z A-Z": "ABC",
    "uniq -c a | tr -s ' '": " 1 b 2| 2 a 10| 1 C 3",
    "wc -l < a; wc -w < a; wc -c < a": "4|8|18",
    "V=v; echo \"$V  w\" '$V' x\\ y ~ d/*.log # no": "v  w $V x y /home/operator d/x.log",
    "echo 1 > n; echo 2 >> n; cat < n": "1|2",
    "echo me >> /etc/passwd; sed -i /^root/d /etc/passwd; cut -d: -f1 /etc/passwd": "operator|me",
    "ps | tr -s ' ' | cut -d' ' -f1,4-": "PID CMD|7 web-api|42 /usr/bin/worker --loop",
    "ps aux | awk '{print $2, $11}'": "PID COMMAND|7 web-api|42 /usr/bin/worker",
    "ps -ef | awk '{print $2}'; ps -e | wc -l; ps -A | wc -l": "PID|7|42|3|3",
    "pgrep work; pgrep loop; pgrep -af loop; pgrep -x web": "42|42 /usr/bin/worker --loop",
    **{
        f"{stop}; {PIDS}": "7"
        for stop in (
            *(f"kill {signal} 42" for signal in ("", "-9", "-15", "-TERM", "-KILL", "-s SIGINT")),
            "/bin/kill 42",
            "pkill worker",
            "pkill -9 -f 'er --lo'",
            "pgrep worker | xargs kill",
            "echo 'kill 42' > s; sh s",
        )
    },
    f"kill -0 42; kill -CONT 7; {PIDS}": "7|42",
}

# After each line in /srv, the mode and owner of the file called key.
RIGHTS = {
    "true": "6770 web",
    "echo new > key": "6770 web",
    "F=key; echo new >> $F; echo newer > $F": "6770 web",
    "echo new | tee key > /dev/null": "6770 web",
    "sed -i s/old/new/ key": "6770 operator",
    "sort -o key key": "6770 web",
    "echo 'echo new > key' > s; sh s": "6770 web",
    "ln -s key link; echo new > link": "6770 web",
    "cp /w/a key": "6770 web",
    "gzip key; gunzip key.gz": "6770 web",
    "tar -cf t key; rm key; tar -xf t": "6770 web",
    "mv key drop; mv drop far; echo new > far/key; mv far/key .": "6770 web",
    "cp -p key n; rm key; mv n key": "6770 web",
    "cp key n; mv n key": "750 operator",
    "mv /w/a key": "644 operator",
    "rm key; echo new > key": "644 operator",
    "mv key n; touch key": "644 operator",
    "find . -name key -delete; echo new > key": "644 operator",
    "chmod 664 key; echo new > key": "664 web",
    "chmod 0 key; echo new | sudo tee key > /dev/null": "0 web",
    "chmod u-s,o+r key; echo new > key": "2774 web",
    "echo new > key; chmod g-w key": "6750 web",
    "chown db:staff key": "6770 db",
    "chown -R 'night shift' /srv": "6770 night shift",
    "find . -name key -exec chown db {} \\;": "6770 db",
    "chgrp staff key": "6770 web",
    "tar -xf kit.tar; mv bin/go key": "4711 operator",
    "gunzip -f kit.tar.gz; tar -xf kit.tar; mv bin/go key": "4711 operator",
}

REFUSED = {
    "chmod 999 a": "invalid mode",
    "chmod 600": "missing operand",
    "chown web nothing": "cannot access 'nothing': No such file",
    f"chown {'x' * 257} a": "256 bytes",
    "cp d n": "takes -r",
    "cp a a": "same file",
    "cp -r d d/e": "inside itself",
    "cp a nowhere/": "Not a directory",
    "cp a ''": "No such file",
    "mv a nowhere/": "Not a directory",
    "mv a c.csv n": "not a directory",
    "mv d a": "Not a directory",
    "mv a": "missing destination",
    "mkdir d": "File exists",
    "mkdir n/m": "No such file",
    "mkdir -p a/m": "mkdir: cannot create",
    "rm d": "Is a directory",
    "rm a/": "Not a directory",
    "rm -i a": "cannot ask",
    "rm -rf .": "refusing",
    "rm -rf /": "refusing",
    "rmdir d": "not empty",
    "rmdir a": "Not a directory",
    "gunzip a": "not in gzip format",
    "head -c 15 /srv/old.log.gz | gunzip": "invalid compressed data",
    "gzip d": "Is a directory",
    "tar -xf a": "not look like a tar",
    "tar -f /srv/kit.tar": "give one of",
    "tar -xf /srv/kit.tar -C nowhere": "No such directory",
    "tar -xf /srv/kit.tar other": "Not found in archive",
    "ls -Z": "see man ls",
    "stat nothing": "No such file",
    "kill 9": "No such process",
    "kill worker": "not a PID",
    "kill -LOUD 42": "invalid signal",
    "pkill '('": "bad pattern",
    "man nothing": "no manual entry",
    "nano a": "vi",
    "./a": "Permission denied",
    "nothing": "bash: nothing: command not found",
    "echo 'a": "matching",
    "echo \0": "not text",
    "echo \udcff": "not text",
    "echo " + "x" * 65536: "64 KiB",
}
LISTED = (
    "awk basename cat cd chmod chown clear cp cut dirname du echo env export false find grep "
    "gunzip gzip head help history kill less ls man mkdir mv printf ps pwd rm rmdir sed sh sort "
    "stat tail tar touch tr true uniq vi wc whoami"
)


@pytest.mark.parametrize("line", WORKS)
async def test_a_command_works(line):
    assert await said(await lab_of(SETUP), line) == WORKS[line].replace("|", "\n")


@pytest.mark.parametrize("line", RIGHTS)
async def test_a_mode_and_an_owner_go_where_linux_would_take_them(line):
    lab = await lab_of(SETUP, start="/srv")
    assert await said(lab, f"{line}; stat -c '%a %U' key") == RIGHTS[line]
    mode, owner = RIGHTS[line].split(" ", 1)
    fresh = await lab_of(SETUP, start="/srv")
    await said(fresh, line)
    assert await fresh.holds("file_mode_equals", path="/srv/key", value=mode)
    assert await fresh.holds("file_owner_equals", path="/srv/key", value=owner)


@pytest.mark.parametrize("line", REFUSED, ids=lambda line: ascii(line[:40]))
async def test_a_mistake_is_explained_and_changes_nothing(line):
    lab = await lab_of(SETUP)
    survey = f"ls -lAR /w /srv; {PIDS}"
    before = await said(lab, survey)
    result = await lab.execute(line)
    assert REFUSED[line] in result.stderr
    assert result.failed and not result.commands
    assert await said(lab, survey) == before


async def test_ls_and_stat_show_the_owner_and_the_special_bits():
    lab = await lab_of(SETUP, start="/srv")
    assert (await said(lab, "ls -l key")).startswith("-rwsrws--- 1 web operator 4 ")
    assert "(6770/-rwsrws---)  Owner: web" in await said(lab, "stat key")


async def test_a_script_can_be_rewritten_and_run_in_one_line():
    lab = await lab_of(SETUP, start="/srv")
    assert await said(lab, "echo 'echo new' > key && ./key") == "new"


async def test_help_lists_every_command_and_each_has_a_page():
    lab = await lab_of(SETUP)
    assert set(LISTED.split()) <= set((await said(lab, "help")).split())
    for name in LISTED.split():
        page = await said(lab, f"man {name}")
        assert name in page.lower() and page == await said(lab, f"help {name}")
    assert await said(lab, "tar --help") == await said(lab, "man tar")
