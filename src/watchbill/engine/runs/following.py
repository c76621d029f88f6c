"""The `run` chart's guards and actions for a run that follows an instance of a user's chart."""

from copy import deepcopy

from watchbill.engine.effects import Execute
from watchbill.engine.runs.calls import CallActions
from watchbill.engine.signals import BeginInstance, Mended, Trouble
from watchbill.values import Json


class FollowingActions(CallActions):
    def follows_workflow(self) -> bool:
        return self.document.kind == "workflow"

    def routine_deleted(self) -> bool:
        return self.document.routine not in self.context.tables.routines

    def state_edited_away(self) -> bool:
        instance, workflow = self.context.tables.instances[self.document.id], self.spec and self.spec.workflow
        return not (
            workflow
            and workflow.can_stand_in(instance.state)
            and all(workflow.step(step.state, step.kind) for step in instance.steps)
            and {step.state for step in instance.steps} <= {n.name for n in workflow.active(instance.state)}
        )

    def over_own_budget(self) -> bool:
        return bool(self.overspent_own())

    def told_person(self) -> bool:
        return self.document.told_person

    def begin_instance(self) -> None:
        run = self.document
        run.started = self.now
        self.context.record("run_started", self.tags(), items=[])
        self.context.signals.append(BeginInstance(run))

    def report_stranding(self) -> None:
        run = self.document
        state = self.context.tables.instances[run.id].state
        self.context.signals.append(
            Trouble(
                "stranded",
                run.id,
                f"{run.routine}: instance {run.id} is stranded.",
                f"It stands in {state}, which its workflow no longer has in that form.",
                f"Put it back to go on, or end it with `watchbill stop {run.id}`.",
                routine=run.routine,
                notice="message",
            )
        )

    def clear_stranding(self) -> None:
        self.context.signals.append(Mended("stranded", self.document.id))

    def step_effect(self, arguments: Json) -> Execute | None:
        run, workflow = self.document, self.spec and self.spec.workflow
        instance, call = (
            self.context.tables.instances.get(run.parent or ""),
            workflow and workflow.step(run.step, "call"),
        )
        if not (run.routine and instance and (run.command or call)):
            return None
        command = tuple(run.command) if run.command else None
        return Execute(
            run.routine,
            command,
            call.content if call and not command else None,
            arguments | {"data": deepcopy(instance.data)},
            run.step,
            self.spec.pass_env if self.spec else (),
        )
