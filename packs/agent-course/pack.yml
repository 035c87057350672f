id: agent-course
title: Working with a coding agent
description: >-
  From a first prompt to a shipped release with Pi, earning its tools as you go. Later levels
  build on the two scripts of level 1, so if you skip ahead, have Pi write those first.
version: 1.0.0
requires:
  adapters: [pi]
levels:
  # The original Garnish's first level has this id too. Sharing it makes that course, when it is
  # added, replace this one instead of alternating with it level by level.
  - id: tutorial-island
    title: Just talk
    description: An agent without tools. Finish to give it files and a shell.
    order: 0
    unlocks: ["tool:file", "tool:shell"]
  - id: course-hands
    title: Hands on the code
    description: Build a word counter and stay in charge of it. Finish to unlock context files.
    order: 1
    unlocks: [context]
  - id: course-memory
    title: What it remembers
    description: Decide what the agent knows and what it forgets. Finish to unlock skills.
    order: 2
    unlocks: [skills]
  - id: course-skills
    title: Teach it once
    description: Turn a routine into a skill. Finish to unlock MCP servers and extensions.
    order: 3
    unlocks: [mcp, extensions]
  - id: course-reach
    title: A longer reach
    description: Plug in new tools, and change how the agent itself behaves.
    order: 4
    unlocks: [subagents]
  - id: course-crew
    title: More than one
    description: Hand work to agents that start with an empty context.
    order: 5
  - id: course-unattended
    title: While you are away
    description: Put the agent in scripts that check its work and know when to stop.
    order: 6
  - id: course-release
    title: Ship it
    description: Plan, build, review and release a tool, with all that you have learnt.
    order: 7
