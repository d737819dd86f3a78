# Which subscribers will leave? classification.py generates the data.
data: classification.csv
name: churn
target: churned
budget: 30
expectations:
  - type: expect_column_values_to_be_between
    column: age
    min_value: 18
    max_value: 120
