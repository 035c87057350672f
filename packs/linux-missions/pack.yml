id: linux-missions
title: Linux missions
description: >-
  Learn the shell in a lost property office, at a country show and through one bad night at a
  bakery. Each mission runs in a throwaway lab, and any route to its outcomes wins.
version: 1.0.0
