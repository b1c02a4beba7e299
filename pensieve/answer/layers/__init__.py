"""Reading several banks: each is asked by itself, and the results are merged.

A function here takes a view of each bank. The project's is first, and the layers follow in their
order of precedence. Nothing below this package knows that there is more than one bank.
"""
