"""Where a chart puts its marks."""

from hypothesis import given
from hypothesis import strategies as st

from supervisor.reports.charts import Chart, Series
from supervisor.reports.report_charts import week_charts
from supervisor.reports.trends import Week


def chart_of(values):
    return Chart("columns", "Stops", "stops", [f"week {n}" for n in range(len(values))], [Series("stops", values)])


def test_the_axis_has_round_ticks_from_zero():
    assert [tick.label for tick in chart_of([3, 1730]).value_ticks] == ["0", "500", "1k", "1.5k", "2k"]
    assert [tick.label for tick in chart_of([1]).value_ticks] == ["0", "1"]


@given(st.lists(st.integers(0, 10**11), min_size=1, max_size=120))
def test_marks_stay_in_the_plot_and_keep_their_order(values):
    chart = chart_of(values)
    marks = [mark for [mark] in chart.marks]
    assert all(0 <= mark.length <= 100 and 0 <= mark.start < mark.start + mark.breadth <= 100 for mark in marks)
    assert [mark.value for mark in sorted(marks, key=lambda mark: mark.length)] == sorted(values)
    assert len(chart.value_ticks) <= 5
    assert len(chart.category_ticks) <= 5
    assert chart.category_ticks[-1].label == chart.categories[-1]


def test_a_chart_is_put_into_words():
    assert chart_of([2, 1200]).description == "Stops. stops: 1,202 in all, and most at week 1, 1,200."


def test_a_week_without_work_keeps_its_place_in_time():
    stops, failures = week_charts([Week("2026-03-02", 4, 1, 0, 0), Week("2026-03-16", 6, 0, 0, 0)])
    assert stops.categories == ["2 Mar", "9 Mar", "16 Mar"]
    assert stops.series[0].values == [4, 0, 6]
    assert failures.is_empty
