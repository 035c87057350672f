"""help and man."""

import textwrap

from garnish_tui.learn.labs.linux.call import Call

_TOPICS = {
    "Finding your way": "pwd cd ls find du stat whoami basename dirname",
    "Files": "cat less touch mkdir cp mv ln rm rmdir vi tar gzip gunzip",
    "Text": "echo printf grep head tail wc sort uniq cut tr sed awk tee xargs",
    "Permissions": "chmod chown chgrp umask sudo",
    "Processes": "ps kill pgrep pkill",
    "The shell": "env export sh true false history clear help man",
}
# A usage line and a description, for the lab's own commands and those that bashkit has no page for.
PAGES = {
    "cd": "cd [DIRECTORY]\nGo to a directory: .. is the one above, - the last one, and none home.",
    "chgrp": "chgrp [-Rv] GROUP FILE...\nSet the group of files. -R includes all that is below.",
    "chmod": "chmod [-Rv] MODE FILE...\nSet permissions. MODE is a change such as u+x or go-w, or "
    "a digit each for owner, group and others: add 4 to read, 2 to write and 1 to execute. "
    "-R includes all that is below a directory.",
    "chown": "chown [-Rv] OWNER[:GROUP] FILE...\nGive files to an owner. -R includes all that is "
    "below a directory.",
    "clear": "clear\nClear the screen.",
    "cp": "cp [-rpanv] SOURCE... TARGET\nCopy files. -r copies directories too, -p keeps owners "
    "and times, -a does both, and -n overwrites nothing.",
    "diff": "diff [-qsruiwbN] [-U LINES] OLD NEW\nShow the lines that differ. -u adds the lines "
    "around them, -q only says whether files differ, and -r compares all that is below two "
    "directories. -i ignores case, and -w spaces.",
    "du": "du [-abchs] [-d DEPTH] [PATH...]\nShow the disk space that directories take, in KiB. "
    "-s gives one sum each, -h rounds it, -a includes files, -c adds a total, and -b counts bytes.",
    "export": "export NAME[=VALUE]...\nSet a variable, and hand it to the commands that you run.",
    "gunzip": "gunzip [-cfkt] [FILE.gz...]\nExpand files. -k keeps the originals, and -c prints "
    "the result instead.",
    "gzip": "gzip [-cdfkt] [FILE...]\nCompress each FILE to FILE.gz. -d expands, -k keeps the "
    "originals, and -c prints the result instead.",
    "help": "help [COMMAND]\nList the main commands, or describe one.",
    "history": "history [-c] [N]\nList the last lines that you typed. -c forgets them.",
    "kill": "kill [-SIGNAL] PID...\nAsk processes to end. -9 or -KILL insists, -0 only checks, "
    "and -l lists the signals.",
    "less": "less [FILE...]\nShow files. Here it prints them whole, and the screen scrolls.",
    "ln": "ln [-sfnv] TARGET NAME\nGive a file a second name. -s makes a symbolic link, which "
    "points to a path instead, and -f replaces what is at NAME.",
    "ls": "ls [-laAdhFrRSt] [PATH...]\nList files. -a includes hidden ones, -l shows mode, owner, "
    "group, size and time, -h rounds sizes, -d shows a directory itself, and -R all below it. "
    "-S sorts by size, -t by time, and -r in reverse.",
    "man": "man COMMAND\nDescribe a command.",
    "mkdir": "mkdir [-pv] [-m OCTAL] DIRECTORY...\nMake directories. -p also makes the missing "
    "ones above, and -m sets the mode.",
    "mv": "mv [-nv] SOURCE... TARGET\nRename a file or directory, or move some into a directory. "
    "-n overwrites nothing.",
    "pgrep": "pgrep [-acfilx] PATTERN\nPrint the PIDs of the processes whose name matches. -f "
    "matches the whole command line, and -a prints it too.",
    "pkill": "pkill [-SIGNAL] [-fix] PATTERN\nEnd every process whose name matches. -f matches the "
    "whole command line. Try the pattern with pgrep first.",
    "ps": "ps [aux | -e | -ef] [-p PID] [-o COLUMN,...]\nList the running processes.",
    "pwd": "pwd\nPrint the directory that you are in.",
    "rm": "rm [-rfdv] PATH...\nDelete files, for good. -r deletes directories with all that is in "
    "them, -d empty ones, and -f does not mind what is missing.",
    "rmdir": "rmdir [-pv] DIRECTORY...\nDelete empty directories. -p also deletes those above.",
    "sh": "sh FILE [ARGUMENT...]\nRun a script. Its cd and export last only until it ends, but "
    "the files that it writes stay. To run it as ./FILE, begin it with #!/bin/sh and give it "
    "an execute bit with chmod.",
    "stat": "stat [-L] [-c FORMAT] FILE...\nShow the facts about files. In FORMAT, %a is the mode, "
    "%U the owner, %G the group, %s the size, %y the time and %n the name.",
    "tar": "tar -c|-x|-t [-zvkO] -f ARCHIVE [-C DIRECTORY] [PATH...]\nCreate (-c), extract (-x) or "
    "list (-t) an archive. -C works in another directory, -z compresses with gzip, -v names "
    "each file, and -O prints files instead of extracting them. It also takes "
    "--exclude=PATTERN and --strip-components=N.",
    "touch": "touch [-c] [-d DATE | -t STAMP | -r FILE] FILE...\nSet the time of files to now, or "
    "to the one given. A missing file is made empty, unless you give -c.",
    "umask": "umask [-S] [MASK]\nShow or set the permissions that new files do not get. With 022 "
    "only the owner may write, and with 077 only the owner may do anything.",
    "vi": "vi FILE\nEdit a file. h j k l move, i starts typing and Esc stops it, x deletes a "
    "character and dd a line. :w saves, :q leaves, :wq does both, and :q! leaves unsaved.",
    "zcat": "zcat [FILE.gz...]\nPrint compressed files.",
}


async def man(call: Call) -> None:
    if not call.args:
        call.say(*(f"{topic:<18}{names}" for topic, names in _TOPICS.items()))
        call.say("", "man COMMAND describes one, and ? lists the mission's controls.")
    for name in call.args:
        if not await describe(call, name):
            call.report_error(f"no manual entry for {name}")


async def describe(call: Call, name: str) -> bool:
    if page := PAGES.get({"vim": "vi", "bash": "sh"}.get(name, name)):
        usage, _, text = page.partition("\n")
        call.say(f"Usage: {usage}", *textwrap.wrap(text, 72, break_on_hyphens=False))
        return True
    found = await call.run_builtin("man", name)
    call.stdout += found.stdout.encode()
    return found.success
