version: 1
author: Quest Giver
theme: light
bell: true
agent: pi -p
keys:
  quests.new: N
timeouts:
  gate: 20m
loop:
  max_iters: 4
  max_time: 5m
  stuck_after: 2
  blocked_timeout: 1m
sync:
  every: 0
