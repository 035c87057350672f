"""What Garnish knows of each test runner. ``known`` lists them."""
