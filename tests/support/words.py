"""Words that the board no longer says. It says check, prove and land."""

import re

# A command keeps its name, so advice to run one may hold such a word.
RETIRED = re.compile(
    r"(?<!quest )(?<![\w.-])"
    r"(turn(s|ing)? (it |this |(a|the) quest )?in|turned(?! down)|verif\w+|recheck\w*|(un)?held)"
    r"(?![\w-])",
    re.IGNORECASE,
)


def retired_words(text):
    return [found[0] for found in RETIRED.finditer(text)]
