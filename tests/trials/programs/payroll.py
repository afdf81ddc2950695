"""A payroll: many imports, classes, and the standard library's parsers and fractions."""

import argparse
import configparser
import csv
import dataclasses
import datetime
import fractions
import io
import logging
import random
import statistics
import string

LETTER = string.Template("Dear $name, you worked $hours hours and earned $pay.")


@dataclasses.dataclass
class Shift:
    name: str
    start: datetime.datetime
    minutes: int


def export_sheet(dice):
    out = io.StringIO()
    csv.writer(out).writerows((f"worker {dice.randrange(8)}", f"2020-03-{day:02} {dice.randrange(24):02}:15", dice.randrange(200, 600))
                              for day in range(1, 29))
    return out.getvalue()


def read_shifts(sheet):
    return [Shift(name, datetime.datetime.strptime(start, "%Y-%m-%d %H:%M"), int(minutes))
            for name, start, minutes in csv.reader(io.StringIO(sheet))]


def night_minutes(shifts):
    # plant: small
    return sum(shift.minutes for shift in shifts if shift.start.hour >= 22)


def wages(shifts, rate):
    # plant: large
    pay = {}
    for shift in shifts:
        pay[shift.name] = pay.get(shift.name, 0) + rate * fractions.Fraction(shift.minutes, 60)
    return pay


def letters(pay, rate):
    # plant: medium
    return [LETTER.substitute(name=name, hours=round(amount / rate), pay=f"{float(amount):.2f}") for name, amount in pay.items()]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--months", type=int, default=3500)
    settings = configparser.ConfigParser()
    settings.read_string("[pay]\nrate = 31/2")
    dice, rate = random.Random(1), fractions.Fraction(settings["pay"]["rate"])
    for month in range(parser.parse_args().months):
        shifts = read_shifts(export_sheet(dice))
        spread = statistics.pstdev(shift.minutes for shift in shifts)
        logging.debug("%d: %s, %s, %s", month, letters(wages(shifts, rate), rate), night_minutes(shifts), spread)


main()
