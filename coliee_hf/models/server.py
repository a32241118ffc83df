"""Language models behind an OpenAI-compatible chat server.

A server is given for one call, and is no part of any recipe or system: its address and its key are
never stored or shown, and no file can send the data's text anywhere.
"""

import json
import os
import re
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from coliee_hf.cache import cached, digest, keeping_scores
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log, track
from coliee_hf.text import squeeze

CONCURRENCY = 16
KEY_VARIABLES = ("COLIEE_LLM_API_KEY", "OPENAI_API_KEY")

HOW_TO_START = (
    "This recipe asks a language model on an OpenAI-compatible server, and none is named. Start "
    "one, as with `vllm serve Qwen/Qwen3-32B` or `llama-server -m MODEL.gguf --port 8000`, and add "
    "--llm http://localhost:8000 (llm= in Python). A hosted endpoint would receive the data's text."
)

_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum (context|model) |too (long|many tokens)|must be <=",
    re.I,
)
_OPTIONAL = ("logprobs", "seed", "temperature", "max_tokens")
_LAST_TOKENS = 48
_KEPT = "The replies so far are cached, so the same command goes on from there."

_current: ContextVar[Server | None] = ContextVar("server", default=None)


@dataclass(frozen=True)
class Request:
    """One prompt for one model. Requests that differ only in `seed` are different samples."""

    model: str
    prompt: str
    temperature: float
    max_tokens: int
    seed: int


@dataclass(frozen=True)
class Completion:
    """A reply. `tokens` are its last ones, each with the log-probabilities of its alternatives."""

    text: str
    reasoning: str = ""
    cut_off: bool = False
    tokens: list[tuple[str, dict[str, float]]] = field(default_factory=list)


class Server:
    """A chat server, such as vLLM's, llama.cpp's, Ollama's or TGI's.

    Args:
        url: With or without `/v1`. The key is `COLIEE_LLM_API_KEY`, else `OPENAI_API_KEY`.
        models: Several vote. With none, the server must have just one.
        concurrency: The most requests that are under way at a time.
        retries: For 429, 5xx and timeouts, with back-off or as `Retry-After` says.
    """

    def __init__(
        self,
        url: str,
        models: str | Sequence[str] = (),
        concurrency: int = CONCURRENCY,
        timeout: float = 600,
        retries: int = 6,
    ) -> None:
        if concurrency < 1:
            raise ColieeError("At least one request must be allowed at a time.")
        self._url = _base_url(url)
        self._named = [models] if isinstance(models, str) else list(dict.fromkeys(models))
        self._key = next(
            filter(None, (os.environ.get(name, "").strip() for name in KEY_VARIABLES)), ""
        )
        self.concurrency, self._timeout, self._retries = concurrency, timeout, retries
        self._refused: dict[str, set[str]] = {}

    def __repr__(self) -> str:
        return f"<Server {' '.join(self._named)}>"

    @cached_property
    def _client(self) -> Any:
        from openai import OpenAI

        key = self._key or "none"
        return OpenAI(
            base_url=self._url, api_key=key, timeout=self._timeout, max_retries=self._retries
        )

    @cached_property
    def models(self) -> list[str]:
        """The models to ask."""
        if self._named:
            return self._named
        with self._explained(""):
            served = [model.id for model in self._client.with_options(max_retries=2).models.list()]
        if len(served) != 1:
            listed = ", ".join(served[:30]) or "no model"
            raise ColieeError(f"The server has {listed}. Choose with --llm-model, once or more.")
        return served

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        """Each request's reply. One is cached as it arrives, so it is never asked for again."""

        def ask(missing: list[int]) -> Iterator[tuple[int, bytes]]:
            tokens = sum(estimated_tokens(requests[at].prompt) for at in missing)
            log.warning(
                "Sending %d requests: about %s tokens, and at most %s in reply.%s",
                len(missing),
                f"{tokens:,}",
                f"{sum(requests[at].max_tokens for at in missing):,}",
                f" {len(requests) - len(missing)} are cached." * (len(missing) < len(requests)),
            )
            return iter(track(self._concurrently(requests, missing), "requests", len(missing)))

        with keeping_scores():
            stored = cached([digest("reply", repr(request)) for request in requests], ask)
        return [Completion(**json.loads(value)) for value in stored]

    def _concurrently(
        self, requests: Sequence[Request], asked: list[int]
    ) -> Iterator[tuple[int, bytes]]:
        """After a failure nothing more is sent, but what is under way is still kept."""
        client, failed, failure = self._client, threading.Event(), None

        def send(request: Request) -> Completion | None:
            try:
                return None if failed.is_set() else self._send(client, request)
            except Exception:
                failed.set()
                raise

        threads = ThreadPoolExecutor(self.concurrency)
        try:
            futures = {threads.submit(send, requests[at]): at for at in asked}
            for future in as_completed(futures):
                failure = failure or future.exception()
                if not future.exception() and (reply := future.result()):
                    yield futures[future], json.dumps(asdict(reply)).encode()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        if failure:
            raise failure

    def _send(self, client: Any, request: Request) -> Completion:
        """A setting that the server refuses by name is left out from then on."""
        from openai import BadRequestError, UnprocessableEntityError

        refused = self._refused.setdefault(request.model, set())
        with self._explained(request.model, request.prompt):
            while True:
                options = _options(request, refused)
                try:
                    messages = [{"role": "user", "content": request.prompt}]
                    return _read(
                        client.chat.completions.create(
                            model=request.model, messages=messages, **options
                        )
                    )
                except (BadRequestError, UnprocessableEntityError) as error:
                    said = error.response.text
                    named = {name for name in _OPTIONAL if name in options and name in said}
                    if not named or _TOO_LONG.search(said):
                        raise
                    refused |= named

    @contextmanager
    def _explained(self, model: str, prompt: str = "") -> Iterator[None]:
        import openai

        try:
            yield
        except openai.AuthenticationError, openai.PermissionDeniedError:
            cause = "refused the key" if self._key else "wants a key"
            raise ColieeError(f"The server {cause}. Set {KEY_VARIABLES[0]}.") from None
        except openai.APITimeoutError:
            raise ColieeError(
                f"The server took over {self._timeout:g} s, at every try. {_KEPT}"
            ) from None
        except openai.APIConnectionError:
            raise ColieeError(f"Nothing answers at the address of --llm. {_KEPT}") from None
        except openai.APIStatusError as error:
            said = self._redacted(squeeze(f"{error.status_code} {error.response.text}"))[:400]
            if _TOO_LONG.search(said) or error.status_code == 413:
                said = (
                    f"a prompt of about {estimated_tokens(prompt):,} tokens, with its reply, is "
                    f"too long for {model}. Give the server a longer context, or --set a lower "
                    f"max_tokens, depth or shots. It said: {said}"
                )
            raise ColieeError(f"The server refused a request: {said}\n{_KEPT}") from None
        except openai.OpenAIError, AttributeError, IndexError, TypeError, json.JSONDecodeError:
            raise ColieeError(
                "What answers at --llm is no OpenAI-compatible chat server."
            ) from None

    def _redacted(self, text: str) -> str:
        for secret in filter(None, (self._key, self._url, urlsplit(self._url).netloc)):
            text = text.replace(secret, "…")
        return text


def _base_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web:
        raise ColieeError("--llm takes a server's address, such as http://localhost:8000.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return urlunsplit(parts._replace(path=path or "/v1"))


def _options(request: Request, refused: set[str]) -> dict[str, Any]:
    options: dict[str, Any] = {"logprobs": True} | asdict(request)
    options = {name: options[name] for name in _OPTIONAL if name not in refused}
    if "logprobs" in options:
        options["top_logprobs"] = 5
    if "max_tokens" in refused:  # OpenAI's reasoning models know it by another name
        options["max_completion_tokens"] = request.max_tokens
    return options


def _read(response: Any) -> Completion:
    if not response.choices and response.choices is not None:
        return Completion("")
    choice = response.choices[0]
    message = choice.message
    reasoning = getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None)
    tokens = [
        (
            token.token,
            {other.token: other.logprob for other in [token, *(token.top_logprobs or ())]},
        )
        for token in (getattr(choice.logprobs, "content", None) or [])[-_LAST_TOKENS:]
    ]
    return Completion(
        str(message.content or ""), str(reasoning or ""), choice.finish_reason == "length", tokens
    )


def estimated_tokens(text: str) -> int:
    """A token is about four bytes of English, or of Japanese."""
    return len(text.encode(errors="replace")) // 4 + 1


def as_server(
    llm: str | Server | None,
    models: str | Sequence[str] | None = None,
    concurrency: int = CONCURRENCY,
) -> Server | None:
    if models and not isinstance(llm, str):
        raise ColieeError("--llm-model names a model of the server that --llm gives.")
    return Server(llm, models or (), concurrency) if isinstance(llm, str) else llm


@contextmanager
def using(server: Server | None) -> Iterator[None]:
    """Let scorers ask this server, in this thread and within this block."""
    token = _current.set(server or _current.get())
    try:
        yield
    finally:
        _current.reset(token)


def current() -> Server:
    if (server := _current.get()) is None:
        raise ColieeError(HOW_TO_START)
    return server
