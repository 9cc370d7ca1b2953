import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_attend.people.same_name import plainly_one_name

ONE = """
Jose Munoz = José Muñoz; Lee, Ann = ann LEE; Ann Smith = Ann Marie Smith; Ann M. Smith = Ann Marie Smith
Jon Smith = John Smith; Sara Cohen = Sarah Cohen; Catherine Ode = Katherine Ode; Steven Ode = Stephen Ode
Ann Smtih = Ann Smith; Clara Lindquist = Clara Lindqvist; Amir Hadad = Amir Haddad; Ann Müller = Anne Mueller
Mohammed Khan = Mohammad Khan; Micheal Ode = Michael Ode; Ana De Souza = Ana DeSouza; Eve Tompson = Eve Thompson
Gareth ONeill = Gareth O’Neill; Eve Robinson = Eve Robison; Arav Patel = Aarav Patel; Lukasz Nowak = Łukasz Nowak
"""
TWO = """
Aarav Patel = Diya Patel; Aarav Patel = Arnav Patel; Ann Smith = Ben Smith; Rahul Kumar = Ravi Kumar
Ravi Kumar = Rani Kumar; Maria Rossi = Mario Rossi; Daniel Silva = Daniela Silva; Jayden Ode = Kayden Ode
Jayden Ode = Jaylen Ode; Hassan Ali = Hussain Ali; Li Wei = Li Wen; Wei Zhang = Wei Zhong; Ann Smith = Ann Stone
Nguyen Van An = Nguyen Thi An; Ravi Kumar = Ravi Kumar Singh; Smith = Ann Smith; A Smith = Ann Smith
林晓舟 = 林晓丹; राम कुमार = रमा कुमार; Student 11 = Student 1; Ann Smith = ???; Jean Roche = Jeanne Roche
Muhammad Ali Khan = Muhammad Umar Khan; Maria Garcia Lopez = Maria Garcia Perez; Eric Ode = Erica Ode
"""


def pairs(text):
    return [pair.strip().split(" = ") for pair in text.strip().replace("\n", ";").split(";")]


@pytest.mark.parametrize(("name", "other"), pairs(ONE))
def test_a_spelling_an_accent_or_a_middle_name_is_plain(name, other):
    assert plainly_one_name(name, other)


@pytest.mark.parametrize(("name", "other"), pairs(TWO))
def test_brothers_sisters_and_near_namesakes_are_not(name, other):
    assert not plainly_one_name(name, other)


@given(st.text("anehAÉ .-1", max_size=12), st.text("anehAÉ .-1", max_size=12))
def test_the_order_does_not_matter(name, other):
    assert plainly_one_name(name, other) == plainly_one_name(other, name)
