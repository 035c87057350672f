# The demo's quests. `age` counts back from now, and gives each quest its id and date.
# Only `checkout` exists on disk, so only its quests have auto gates.

- title: Coupons never make a total negative
  project: checkout
  status: active
  age: {days: 4}
  priority: high
  labels: [money, bug]
  summary: A coupon worth more than the cart brings the total to zero, and no lower.
  gates:
    - {name: cart-tests, type: auto, check: "cmd:python3 -m unittest tests.test_cart"}
    - {name: coupon-tests, type: auto, check: "cmd:python3 -m unittest tests.test_coupons"}
    - {name: replay-orders, type: auto, check: "cmd:python3 replay.py"}
    - {name: rule-agreed, type: toggle, checked: true}
    - {name: receipt-reviewed, type: toggle, before: pr}
  related:
    - {id: report, type: issue, title: "A 3.50 order was paid 1.50 back", url: "https://example.com/checkout/issues/212"}
  body:
    - {type: heading, level: 2, text: Context}
    - type: text
      text: >-
        WELCOME5 takes 5.00 off whatever the cart holds. On a smaller cart the total drops below
        zero, and the payment provider takes that for a refund.
    - {type: heading, level: 2, text: Approach}
    - type: list
      id: steps
      ordered: true
      items:
        - Reproduce it in a test.
        - Stop fixed discounts at zero in coupons.py.
        - Show the discount that was really given on the receipt.
    - type: code
      lang: python
      text: |-
        # The last line of discounted()
        return max(0, amount - CENTS_OFF.get(code, 0))
    - type: rich
      format: table
      fallback: With WELCOME5, 20.00 becomes 15.00 and 3.50 becomes 0.00.
      content: >-
        <table><tr><th>Cart</th><th>Code</th><th>Today</th><th>Wanted</th></tr>
        <tr><td>20.00</td><td>WELCOME5</td><td>15.00</td><td>15.00</td></tr>
        <tr><td>3.50</td><td>WELCOME5</td><td>-1.50</td><td>0.00</td></tr>
        <tr><td>3.50</td><td>SPRING10</td><td>3.15</td><td>3.15</td></tr></table>
    - {type: heading, level: 2, text: Try it}
    - type: list
      ordered: true
      items:
        - L starts this quest in a workspace of its own, and loops a scripted agent.
        - The agent skips the failing test. The proof catches that, and sends it back to do the work.
        - I has a challenger show a case that the fix missed, and L sends the agent back with it.
        - f reviews the change. There, m comments on a line, and L sends your comments back.
        - Space ticks each toggle for the code as it now is.
        - d proves the merged result, and lands it on main.
  comments:
    - {anchor: "block:steps#item:0", author: reviewer, age: {days: 3}, resolved: true, body: Use the cart from the report.}
    - {anchor: "block:steps#item:1", author: reviewer, age: {hours: 5}, body: "What is left of the coupon is lost, not kept as credit."}
    - {anchor: "gate:coupon-tests", author: claude, age: {minutes: 40}, body: The test for step 1 is in. It fails until step 2 lands.}

- title: Free shipping from 50.00
  project: checkout
  status: active
  age: {days: 2}
  summary: A cart of 50.00 or more ships free, and a smaller one says how much is missing.
  gates:
    - {name: cart-tests, type: auto, check: "cmd:python3 -m unittest tests.test_cart"}
    - {name: banner-wording, type: toggle}
  body:
    - type: list
      id: steps
      items: [Charge no shipping from the threshold up., Show the missing amount under the subtotal.]
  comments:
    - {anchor: quest, author: claude, age: {hours: 2}, body: "Does the threshold count before or after coupons? I assumed before."}

- title: Gift cards
  project: checkout
  status: wip
  age: {hours: 6}
  after: Coupons never make a total negative
  summary: A gift card pays for part or all of an order, and keeps the rest for later.
  gates:
    - {name: tests, type: auto, check: "cmd:python3 -m unittest"}
    - {name: ledger-reviewed, type: toggle, before: pr}
  body:
    - {type: text, text: "A card is a way to pay, not a discount: it applies after coupons and shipping."}
    - type: code
      id: schema
      lang: sql
      text: |-
        CREATE TABLE gift_cards (
          code  text PRIMARY KEY,
          cents integer NOT NULL CHECK (cents >= 0)
        );
  comments:
    - {anchor: "block:schema", author: reviewer, age: {hours: 1}, body: Two orders can spend one card at once. Lock the row.}

- title: Keep money in whole cents
  project: checkout
  status: done
  age: {days: 19}
  summary: No price passes through a float, so a receipt always adds up.
  gates:
    - {name: old-orders-converted, type: toggle, checked: true}
    - {name: reviewed, type: toggle, before: pr, checked: true}
  body:
    - {type: text, text: "Three items at 0.10 came to 0.30000000000000004, and the export refused the order."}

- title: Write the refund runbook
  project: handbook
  status: active
  age: {days: 6}
  summary: Whoever is on call can refund an order without waking anyone.
  gates:
    - {name: written, type: toggle, checked: true}
    - {name: tried-on-staging, type: toggle, checked: true}
    - {name: linked-from-alert, type: toggle, checked: true}
  body:
    - type: list
      ordered: true
      items: [Find the order by its receipt number., Refund with a dry run first., Tell the customer.]
    - {type: code, lang: bash, text: 'shopctl refund --order "$ORDER" --dry-run'}

- title: A first week for new engineers
  project: handbook
  status: wip
  age: {days: 1}
  summary: A new engineer ships a small change to production by their third day.
  gates:
    - {name: tried-by-a-newcomer, type: toggle}
  body:
    - {type: list, items: ["Day 1: run the shop locally.", "Day 2: pair on a review.", "Day 3: ship."]}

- title: Record why we left the hosted cart
  project: handbook
  status: done
  age: {days: 26}
  summary: The decision, its costs and the options that we turned down are on one page.
  gates:
    - {name: reviewed, type: toggle, checked: true}

- title: 注文画面を日本語に対応する
  project: storefront
  status: active
  age: {days: 3}
  summary: カートから注文完了までのすべての画面を日本語で表示し、金額は円単位で小数点なしに統一する。
  gates:
    - {name: 翻訳レビュー, type: toggle, checked: true}
    - {name: 実機確認, type: toggle, before: pr}
  body:
    - {type: heading, level: 2, text: 手順}
    - type: list
      id: steps
      ordered: true
      items: [画面の文言を翻訳ファイルに移す。, 郵便番号から住所を自動で入力する。, 注文確認メールを翻訳する 📦]
  comments:
    - {anchor: "block:steps#item:1", author: reviewer, age: {hours: 20}, body: 全角の数字も受け付けてください。}

- title: Check out with the keyboard alone
  project: storefront
  status: active
  age: {hours: 30}
  priority: medium
  labels: [a11y]
  summary: Every step from cart to receipt works without a mouse and reads well aloud.
  gates:
    - {name: focus-order, type: toggle, checked: true}
    - {name: errors-announced, type: toggle}
    - {name: screen-reader-run, type: toggle, before: pr}
  related:
    - {type: doc, title: Accessibility audit, url: "https://example.com/storefront/audit"}
  body:
    - {type: code, lang: html, text: '<p id="coupon-error" role="alert">That code has expired.</p>'}
  comments:
    - {anchor: "gate:errors-announced", author: claude, age: {hours: 3}, body: The card form is in the provider's frame. Its errors need a relay.}

- title: Load product photos lazily
  project: storefront
  status: done
  age: {days: 12}
  summary: A category page loads only the photos that are on screen.
  gates:
    - {name: no-layout-shift, type: toggle, checked: true}
