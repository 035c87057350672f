# The demo's project, by file. One test fails on purpose: the first active quest is about that.

.gitignore: |
  __pycache__/

README.md: |
  # checkout

  Prices a cart, in whole cents. Run the tests with `python3 -m unittest`.

cart.py: |
  """What a cart costs, in cents."""

  FREE_SHIPPING_FROM = 5000
  SHIPPING = 490


  def subtotal(lines):
      return sum(price * quantity for price, quantity in lines)


  def shipping(amount):
      return 0 if amount >= FREE_SHIPPING_FROM else SHIPPING

coupons.py: |
  """Coupon codes."""

  PERCENT_OFF = {"SPRING10": 10}
  CENTS_OFF = {"WELCOME5": 500}


  def discounted(amount, code):
      code = code.strip().upper()
      if code in PERCENT_OFF:
          return amount - amount * PERCENT_OFF[code] // 100
      return amount - CENTS_OFF.get(code, 0)

replay.py: |
  """Price a week of made-up orders, slowly enough to watch."""

  import random
  import sys
  import time

  import cart
  import coupons

  orders = random.Random(7)
  for day in ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"):
      count = orders.randint(180, 420)
      for _ in range(count):
          amount = cart.subtotal([(orders.randint(600, 4000), orders.randint(1, 3))])
          code = orders.choice(["", "SPRING10", "WELCOME5"])
          if coupons.discounted(amount, code) > amount:
              sys.exit(f"error: {code} made an order of {amount} cents dearer")
      print(f"{day}: {count} orders replayed", flush=True)
      time.sleep(0.4)
  print("no order became dearer")

tests/__init__.py: ""

tests/test_cart.py: |
  import unittest

  import cart


  class Cart(unittest.TestCase):
      def test_lines_add_up(self):
          self.assertEqual(cart.subtotal([(1200, 2), (350, 1)]), 2750)

      def test_shipping_is_free_from_fifty(self):
          self.assertEqual([cart.shipping(4999), cart.shipping(5000)], [490, 0])

tests/test_coupons.py: |
  import unittest

  from coupons import discounted


  class Coupons(unittest.TestCase):
      def test_percent_off(self):
          self.assertEqual(discounted(2000, "SPRING10"), 1800)

      def test_codes_are_read_as_people_type_them(self):
          self.assertEqual(discounted(2000, " welcome5 "), 1500)

      def test_a_total_is_never_negative(self):
          total = discounted(350, "WELCOME5")
          if total != 0:
              self.fail(f"total is {total} cents, want 0")
