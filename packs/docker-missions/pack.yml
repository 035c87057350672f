id: docker-missions
title: A night at the observatory
description: >-
  Four missions on real containers, from dusk to the open evening. They need a Docker engine.
version: 1.0.0
