"""report.html: the page on which staff look students up, and see what to teach again."""

from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.record import Record
from rlgrade.classroom.report.figures import pass_rates, percent, spread_of
from rlgrade.classroom.report.mistakes import ranked_mistakes
from rlgrade.classroom.report.rows import rows_by_submission, student_rows
from rlgrade.view.pages import render


def report_html(
    title: str,
    export_name: str,
    outcomes: list[Outcome],
    record: Record,
    points: float,
) -> bytes:
    """Return the page for the assignment of this `title`."""
    rows = student_rows(outcomes, record)
    submissions = rows_by_submission(rows)
    counted = [submission for submission in submissions if submission.outcome.counts]
    scores = [row.score for each in counted for row in each.rows if row.score is not None]
    page = render(
        "report.html",
        title=title,
        export_name=export_name,
        points=points,
        rows=rows,
        submissions=submissions,
        absent=record.absent,
        spread=spread_of(scores, points) if scores else None,
        mistakes=ranked_mistakes(counted),
        rates=pass_rates([submission.outcome for submission in counted]),
        percent=percent,
    )
    return page.encode()
