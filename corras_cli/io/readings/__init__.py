"""What a table of runs means. A reading is plain data, in `DataOptions`, that says so.

`interpret` is the way in. It takes these steps, and stops once with all that is open:

1. `keys` and `wide` propose the columns of the instance, the solver and the time, where the
   user's reading (`stated`) doesn't name them. They go by the titles in `vocabulary`.
2. `run_table` applies that, and makes one row per run out of every layout and file.
3. `evidence` proposes the columns that say how runs ended, and applies them. `answers` judges.
4. `doubts` drops rows and solvers that are none. `harmless` and `repetitions` ask about the
   remaining columns. None of these changes a run's outcome.
"""
