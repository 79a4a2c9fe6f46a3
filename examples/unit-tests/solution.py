def is_leap(year):
    if year < 1:
        raise ValueError("There is no such year")
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
