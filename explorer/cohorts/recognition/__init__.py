"""From a table of cells to a cohort, in stages that each run once.

1. `profiles`: what each column is called and holds, helped by a standard export's `conventions`.
2. A proposal from the names: `pairing` and `endpoints` for the outcome, `input_matches` and `diseases`
   for the models' inputs.
3. The proposed columns, read: `status`, `follow_up`, `input_levels`, `input_numbers`, `extra_columns`.
4. Checks on the data, which confirm the proposal or make it a question: `outcome_checks`, `repeats`.
5. `assembly` of the cohort, with its `notes`.

`reading` runs the stages, `read_cohort` is their door from Python, and `draft` their door from a page.
"""
