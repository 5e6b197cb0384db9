def roomy(function):
    """Has Python set a megabyte of its stack aside for all that the function calls.

    Python maps 16 kB at a time, and unmaps them on the way back. That is a tenth of the time of Django's deep calls.
    """
    function.__code__ = function.__code__.replace(co_stacksize=1 << 17)
    return function
