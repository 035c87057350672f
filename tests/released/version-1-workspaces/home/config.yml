author: Quest Giver
default_agent: mine
agents:
  mine: {command: my-agent --acp, acp: true}
permissions: ask
jobs: 3
notify: "true"
