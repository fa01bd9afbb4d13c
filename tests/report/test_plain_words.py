import synestimate as se
from synestimate.report.plain_words import PlainWords


def test_the_unit_replaces_items_except_in_the_users_own_names():
    plain = PlainWords("deaths", ("lost items", "a"))
    said = "Items: lost items lists 3 items of items.csv, a list."
    assert plain(said) == "Deaths: lost items lists 3 deaths of items.csv, a list."


def test_advice_on_options_goes_and_the_warning_stays():
    plain = PlainWords("deaths", ("n=1",))
    notices = [
        se.Notice("loose_scopes", "Kept 3 terms; --scopes exact leaves them out."),
        se.Notice("new", "It stopped. Raise `effort`, or set draws=9."),
        se.Notice("new", "Beware: n=1 copies another."),
    ]
    assert plain.notices(notices) == ["Kept 3 terms.", "It stopped.", "Beware: n=1 copies another."]
