"""Which recogniser is best in this room?"""

from tui_attend.evaluation.plan import EvaluationPlan, list_methods
from tui_attend.evaluation.results import Evaluation
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.working import ProgressMeter
from tui_attend.tui.flows.settings import use_engine
from tui_attend.tui.screens.comparison import Comparison


async def compare_methods(app: BaseApp) -> None:
    installed = {method.name: method.about for method in await app.do(list_methods) if not method.lacks}
    usual = tuple(name for name in installed if name in ("sface", "lbph", app.state.settings.engine))
    options = [
        Option(EvaluationPlan(usual), " and ".join(usual), "quick"),
        Option(
            EvaluationPlan(usual, lights=(30,), sizes=(30,), angles=(30,)),
            "The same, in hard conditions too",
            "dim, small and leaning faces",
        ),
        Option(EvaluationPlan(tuple(installed)), f"All {len(installed)} installed methods", "takes minutes"),
        *(Option(EvaluationPlan((name,)), name, installed[name]) for name in installed if name not in usual),
    ]
    about = "On your own faces, with a quarter of the people held out as strangers."
    if not (plan := await app.ask(Choose("Compare methods", options, about=about))):
        return

    def compare(progress: ProgressMeter) -> Evaluation:
        from tui_attend.evaluation.run import evaluate
        from tui_attend.evaluation.sources import people_in_workspace

        return evaluate(people_in_workspace(app.workspace), plan, progress.staged)

    if engine := await app.ask(Comparison(await app.work("Comparing methods", compare, cancellable=True))):
        await use_engine(app, engine)
