author: Quest Giver
default_agent: mine
agents:
  mine: {command: [sh, /ROOT/agent.sh], sandbox: {read: [/ROOT/agent.sh], env: [MINE_TOKEN]}}
max_cost: $2.50
