"""Link prediction: a factorization, rules and text, combined and calibrated on hidden facts.

`fitting.fit` needs torch and `assembly.refresh` scipy. `model`, `prediction` and `evaluation` need numpy alone.
"""
