# For each mission: a route that wins besides its solution, and a likely mistake that must not.
lost-office:
  other: |
    cd "$(find /station -type d -name lost-property)"
  miss: |
    cd platform-2
    ls lost-property
    echo /station/platform-2/lost-property
lost-handover:
  other: |
    grep -r key .
  miss: |
    ls -a desk
    cat desk/*
lost-umbrellas:
  other: |
    mkdir -p shelves/umbrellas
    find counter -name 'umbrella-*.tag' -exec cp {} shelves/umbrellas/ \;
    rm counter/umbrella-???.tag
  miss: |
    mkdir -p shelves/umbrellas
    mv counter/umbrella-* shelves/umbrellas/
lost-ledger:
  other: |
    mkdir outbox/ledger-copy
    tar -cf /tmp/ledger.tar -C ledger .
    tar -xf /tmp/ledger.tar -C outbox/ledger-copy
  miss: |
    mkdir outbox/ledger-copy
    cp -r ledger/* outbox/ledger-copy/
lost-sandwich:
  other: |
    find . -name '* *' -delete
    rm picnic-hamper/brie picnic-hamper/lower-tray/trifle
    rmdir picnic-hamper/lower-tray picnic-hamper
  miss: |
    rm egg sandwich
    rm -r "egg sandwich" picnic-hamper
lost-tortoise:
  other: |
    ls -R /station/cellar | grep -i tortoise
    cat /station/cellar/*/*/*/*/Tortoise-588.tag > counter/tortoise.tag
  miss: |
    find /station/cellar -name 'tortoise*.tag' -exec cp {} counter/tortoise.tag \;
show-marrows:
  other: |
    awk 'tolower($3) == "marrow"' entries.txt > marrows.txt
  miss: |
    grep -i marrow entries.txt > marrows.txt
show-turnstile:
  other: |
    awk '$2 == "IN" && $3 != "dog" && $3 != "goat" {n++} END {print n}' turnstile.log > attendance.txt
  miss: |
    grep IN turnstile.log | grep -v goat | wc -l > attendance.txt
show-pumpkins:
  other: |
    grep -E '^[0-9]{3} ' weigh-in.txt | sort -r | sed -n 1,5p > rosettes.txt
  miss: |
    sort -r weigh-in.txt | head -n 5 > rosettes.txt
show-jam:
  other: |
    awk -F, '{n[tolower($2)]++} END {for (j in n) print n[j], j}' ballots.csv | sort -k1,1nr > jam.txt
  miss: |
    cut -d, -f2 ballots.csv | sort | uniq -c | sort -nr > jam.txt
show-programme:
  other: |
    mv programme.txt programme.txt.bak
    awk '{gsub(/Best in Sow/, "Best in Show"); print}' programme.txt.bak > programme.txt
  miss: |
    cp programme.txt programme.txt.bak
    sed -i 's/Sow/Show/g' programme.txt
show-cup:
  other: |
    cat results/*.csv | grep upheld > /tmp/rows
    while IFS=, read class village points ruling; do for i in $(seq $points); do echo $village; done; done < /tmp/rows > /tmp/points
    sort /tmp/points | uniq -c | sort -nr > cup.txt
  miss: |
    grep -hv ruling results/* | awk -F, '{t[$2] += $3} END {for (v in t) print t[v], v}' | sort -rn > cup.txt
bakery-first-error:
  other: |
    find . -type f | xargs cat | sort | awk '$2 == "ERROR" {print; exit}' > /incident/first-error.txt
  miss: |
    cat *.log */*.log | grep -v INFO | sort | head -n 1 > /incident/first-error.txt
bakery-labeller:
  other: |
    belt=$(awk '++seen[$0] == 5 {print $1}' jobs.log | cut -d= -f2)
    pkill -f "belt $belt"
    rm /run/labeller/$belt.lock
  miss: |
    pkill labeller
    rm /run/labeller/south.lock
bakery-spool:
  other: |
    grep -rl CRUMPET /var/spool/labels | sort > /incident/deleted.txt
    while read -r path; do rm "$path"; done < /incident/deleted.txt
  miss: |
    find /var/spool/labels -type f -name '*.part' | sort > /incident/deleted.txt
    rm -r */*.part south/retry east/.overflow
bakery-restore:
  other: |
    for s in a b c d; do mkdir /tmp/$s; tar xf /var/backups/slot-$s.tar -C /tmp/$s; done
    tail -n 1 /tmp/?/orders.csv
    newest=$(for f in $(grep -l 'end of orders' /tmp/?/orders.csv); do echo $(cat $(dirname $f)/taken-at.txt) $f; done | sort | tail -n 1 | cut -d' ' -f2)
    cat $newest > orders.csv
  miss: |
    tar -xf /var/backups/slot-b.tar
bakery-ovens:
  other: |
    ORDER_BOOK=orders.csv sh plan-bake.sh
    chmod 0750 *.sh && chmod 0640 *.csv && chown bakery:bakery *.csv
    ORDER_BOOK=/srv/bakery/orders.csv; export ORDER_BOOK
  miss: |
    chown bakery orders.csv
    chmod 640 orders.csv
    chmod 750 plan-bake.sh
    ORDER_BOOK=/srv/bakery/orders.csv ./plan-bake.sh
bakery-vans:
  other: |
    pkill -f 'belt south'
    awk '$0 == "retry_limit=0" {$0 = "retry_limit=3"} {print}' /etc/labeller.conf > /tmp/conf && mv /tmp/conf /etc/labeller.conf
    touch loading-sheet.txt; chown dispatch loading-sheet.txt; chmod 640 loading-sheet.txt
    awk -F, '!seen[$1]++ && NF == 4 {n[$2] += $4} END {for (v in n) print v, n[v]}' cancelled.txt orders.csv answerphone.csv | sort | sudo tee loading-sheet.txt
  miss: |
    kill 640 3118
    sed -i 's/^retry_limit=0/retry_limit=3/' /etc/labeller.conf
    cat orders.csv answerphone.csv | grep , | grep -v -f cancelled.txt | awk -F, '{n[$2] += $4} END {for (v in n) print v, n[v]}' | sort > loading-sheet.txt
    chown dispatch loading-sheet.txt
    chmod 640 loading-sheet.txt
