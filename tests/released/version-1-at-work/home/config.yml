author: tester
notify: "true"
