"""What `why` and `dismiss` do, for stories on a log in memory."""

from supervisor.cli.lasting_dismissals import edit_for, proven_with_files
from supervisor.daemon.dismissing import dismiss_objection, log_dismissal
from supervisor.reports.objections.accounts import explain_objections
from supervisor.reports.objections.grounds import judge_again
from supervisor.reports.objections.raised import last_objection, objections_in


def last_of(agent):
    records = agent.records
    return last_objection(objections_in(agent.session, records), records)


def why(agent):
    (account,) = explain_objections(agent.session, agent.records, agent.home.places, [last_of(agent).id.number])
    return account


def facts(agent):
    return "\n".join(fact.text for fact in why(agent).facts)


def dismiss(agent, objection=None):
    home = agent.home

    def ask(operation, body):
        return home.loop.run(log_dismissal(home.engine.sessions, body))

    return dismiss_objection(home.engine.log, ask, str(objection or last_of(agent).id))


def narrowing(agent):
    judged = next(judge_again([last_of(agent)], agent.records))
    return proven_with_files(judged, agent.home.places, agent.home.engine.global_state)


def end_for_good(agent):
    """Write the narrowing into the user's policy, without waiving anything."""
    found = narrowing(agent)
    assert found.addition, found.summary
    edit_for(found.addition, agent.home.places).apply()
    return found
