id: tour
title: A tour of Garnish
description: Take a practice quest from draft to done, and land a change. It needs no agent, key or network.
version: 1.0.0
requires:
  adapters: []
levels:
  - id: tour-promise
    title: Make a promise
    description: Write down a goal, and what would prove it.
    order: 0
  - id: tour-evidence
    title: Weigh the evidence
    description: Run a check, and learn what its verdict is worth.
    order: 1
  - id: tour-finish
    title: See it through
    description: Recover from a mistake, and finish work that is proven.
    order: 2
  - id: tour-change
    title: Own the change
    description: Give a quest a workspace, review its code, and land it.
    order: 3
