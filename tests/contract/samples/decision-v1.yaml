# Amounts are in units of 10,000 yuan, over ten years.
name: Factory expansion
parameters:
  p_good: 0.7
  large_cost: 600
  small_cost: 280
  expansion_cost: 400
tree:
  decision: plant
  branches:
    build the large plant:
      amount: -large_cost
      chance: demand
      branches:
        good: {probability: p_good, yearly: 200, years: 10}
        poor: {probability: rest, yearly: -40, years: 10}
    build the small plant:
      amount: -small_cost
      chance: demand
      branches:
        good:
          probability: p_good
          yearly: 80
          years: 3
          decision: expansion
          branches:
            expand: {amount: -expansion_cost, yearly: 190, years: 7}
            stay small: {yearly: 80, years: 7}
        poor: {probability: rest, yearly: 60, years: 10}
