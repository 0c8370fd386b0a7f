version: 2
discount: 0.1
tree:
  decision: land
  branches:
    hold:
      amount: -10
      years: 2
      then: &node1
        decision: sale
        branches:
          wait again: {years: 1, value: 242}
          sell: 200
    lease:
      yearly: 1
      years: 3
      then: *node1
