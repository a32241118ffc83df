"""The one training path: a `Trainer` that checkpoints, and resumes to the same result."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from coliee_hf import processes
from coliee_hf.files import failing_as
from coliee_hf.models.loading import placement
from coliee_hf.progress import bar, log
from coliee_hf.training.memory import ReuseMemory
from coliee_hf.training.settings import Settings
from coliee_hf.training.stage import TrainerStage

Batch = dict[str, Any]
Loss = Callable[[Any, Batch], torch.Tensor]

_WHOLE = "whole"


class _Checkpoints(TrainerCallback):
    """Marks a checkpoint once every process has written its part: a kill can leave half of one."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        folder = Path(args.output_dir) / f"checkpoint-{state.global_step}"
        processes.gather(None)
        if processes.is_main():
            (folder / _WHOLE).touch()
            for older in set(folder.parent.glob("checkpoint-*")) - {folder}:
                (older / _WHOLE).unlink(missing_ok=True)
                shutil.rmtree(older)
            if self.settings.on_checkpoint:
                self.settings.on_checkpoint(folder)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        control.should_save &= state.global_step < state.max_steps


class _Progress(TrainerCallback):
    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar = bar("training", state.max_steps - state.global_step)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.update()

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.close()


class _OneDevice(TrainingArguments):
    """A process trains on one GPU however many it sees. `accelerate` starts one for each.

    `Trainer` would copy the model to each with `DataParallel`, which our batches do not suit.
    """

    @property
    def n_gpu(self) -> int:
        return min(super().n_gpu, 1)


class _LossTrainer(Trainer):
    loss: Loss

    def _save_checkpoint(self, *arguments: Any, **options: Any) -> None:
        with failing_as(f"save a checkpoint in {self.args.output_dir}"):
            super()._save_checkpoint(*arguments, **options)

    def compute_loss(
        self, model: Any, inputs: Batch, return_outputs: bool = False, **_: Any
    ) -> Any:
        loss = self.loss(model, dict(inputs))
        return (loss, {}) if return_outputs else loss


def train(
    model: Any,
    tokenizer: Any,
    items: Sequence[Any],
    collate: Callable[[list[Any]], Batch],
    loss: Loss,
    stage: TrainerStage,
    settings: Settings,
    work: Path,
    held_out: Sequence[Any] = (),
) -> dict[str, Any]:
    """Go once through `items` in their order, and return the losses.

    The caller lays out all epochs, and `collate` draws no shared random numbers. That is what lets
    a resumed run see the very batches that the killed one would have.
    """
    device, dtype = placement(None, "auto")
    if device.type == "cpu":
        model.set_attn_implementation("eager")  # with dropout, quicker than the fused kernel
    for name, module in model.named_modules():
        if name.endswith("attention.self.dropout") and not stage.attention_dropout:
            module.p = 0.0
    steps = -(-len(items) // (stage.batch_size * processes.world_size()))
    arguments = _OneDevice(
        output_dir=str(work),
        num_train_epochs=1,
        train_sampling_strategy="sequential",
        per_device_train_batch_size=stage.batch_size,
        per_device_eval_batch_size=stage.batch_size,
        learning_rate=stage.learning_rate,
        warmup_steps=int(stage.warmup * steps),
        weight_decay=stage.weight_decay,
        seed=settings.seed,
        use_cpu=device.type == "cpu",
        bf16=dtype == torch.bfloat16,
        fp16=device.type == "cuda" and dtype != torch.bfloat16,
        save_steps=stage.save_steps,
        logging_steps=max(1, steps // 10),
        eval_strategy="steps" if held_out else "no",
        eval_steps=max(1, steps // 4),
        eval_on_start=bool(held_out),
        prediction_loss_only=True,
        label_names=["labels"],
        remove_unused_columns=False,
        dataloader_pin_memory=device.type == "cuda",
        ddp_find_unused_parameters=True if processes.world_size() > 1 else None,
        ddp_timeout=processes.PATIENCE_SECONDS,
        ddp_broadcast_buffers=False,
        report_to=list(settings.report_to),
        disable_tqdm=True,
    )
    trainer = _LossTrainer(
        model,
        arguments,
        collate,
        train_dataset=items,
        eval_dataset=held_out or None,
        processing_class=tokenizer,
        callbacks=[
            _Checkpoints(settings),
            _Progress(),
            *([ReuseMemory()] if device.type == "cpu" else []),
        ],
    )
    trainer.loss, trainer.model_accepts_loss_kwargs = loss, False
    trainer.remove_callback(PrinterCallback)
    whole = sorted(work.glob(f"checkpoint-*/{_WHOLE}"), key=lambda path: path.stat().st_mtime)
    if whole:
        log.warning("Resuming from %s", whole[-1].parent.name)
    done = trainer.train(resume_from_checkpoint=str(whole[-1].parent) if whole else None)
    history = trainer.state.log_history
    return {"steps": steps, "training_seconds": done.metrics["train_runtime"]} | {
        name: values
        for name, key in [("loss", "loss"), ("held_out_loss", "eval_loss")]
        if (values := [round(float(entry[key]), 4) for entry in history if key in entry])
    }
