"""Reads the pages of a forge's API. Every request goes to that API's own host, wherever a reply points."""

import json
import logging
import os
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

import anyio
import httpx2

from acdc_mcp import __version__
from acdc_mcp.printable import quoted
from acdc_mcp.redaction import redact
from acdc_mcp.sources.failures import NETWORK_CURE, SyncError
from acdc_mcp.sources.forges.finder import RateLimitError

_MOST_PAGES = 1000
_MOST_REDIRECTS = 5
_LARGEST_PAGE = 16 << 20
_LONGEST_WAIT = 24 * 3600
_PATIENCES_A_PAGE = 5
"""A page that trickles in is given up after this many times the time-out."""
_CERTIFICATE_CURE = "Point SSL_CERT_FILE or GIT_SSL_CAINFO at the certificate authority of this server or proxy."
_NO_FORGE_CURE = "Check the entry's host and prefix, and that no login page stands before the API."

logging.getLogger("httpx2").setLevel(logging.WARNING)
logging.getLogger("httpcore2").setLevel(logging.WARNING)  # it would log the headers of replies


class RefusedError(SyncError):
    """The status was 401, 403 or 404. The cure depends on the token, which the caller knows."""

    def __init__(self, reason: str, status: int) -> None:
        super().__init__(reason)
        self.status = status


class ApiClient:
    def __init__(self, http: httpx2.AsyncClient, api: str, patience: float) -> None:
        self._http = http
        self._api = api
        self._patience = patience

    async def read_all(self, route: str, take: Callable[[list[Any]], None]) -> int:
        """Hands over each page's items as it comes, and returns the number of pages."""
        url = httpx2.URL(self._api + route)
        seen: set[httpx2.URL] = set()
        try:
            while url not in seen and len(seen) < _MOST_PAGES:
                seen.add(url)
                response, body = await self._get(url)
                items, link = read_page(body, response.links.get("next", {}).get("url"))
                take(items)
                if not link:
                    return len(seen)
                # A server behind a proxy often calls itself by another name. Its query still says which page is next.
                target = response.url.join(link)
                path = target.raw_path if _is_same_site(target, url) else _path_of(url) + b"?" + target.query
                url = url.copy_with(raw_path=path)
        except RefusedError as error:
            if len(seen) == 1:
                raise
            raise SyncError(f"{error.reason} for page {len(seen)}", "It is tried again soon.") from None
        except (httpx2.InvalidURL, ValueError):
            raise SyncError("the forge gave a malformed link", _NO_FORGE_CURE) from None
        if url in seen:
            raise SyncError("the forge's pages lead in a circle", _NO_FORGE_CURE)
        raise SyncError(f"it has more than {_MOST_PAGES} pages", "List its subgroups or repositories one by one.")

    async def _get(self, url: httpx2.URL) -> tuple[httpx2.Response, Any]:
        for _ in range(_MOST_REDIRECTS):
            response, body = await self._fetch(url)
            if not response.has_redirect_location:
                _check_status(response, body)
                return response, body
            target = url.join(response.headers["location"])
            if not _is_same_site(target, url):
                site = quoted(f"{target.scheme}://{target.netloc.decode()}")
                cure = "No redirect to another site is followed. If the forge has moved there, change the entry."
                raise SyncError(f"the forge redirects to {site}", cure)
            url = url.copy_with(raw_path=target.raw_path)
        raise SyncError("the forge redirects without end", _NO_FORGE_CURE)

    async def _fetch(self, url: httpx2.URL) -> tuple[httpx2.Response, Any]:
        """The body is None if it is not JSON."""
        data = bytearray()
        try:
            with anyio.fail_after(self._patience * _PATIENCES_A_PAGE):
                async with self._http.stream("GET", url) as response:
                    async for chunk in response.aiter_bytes():
                        data += chunk
                        if len(data) > _LARGEST_PAGE:
                            raise SyncError(f"a page is over {_LARGEST_PAGE >> 20} MB", _NO_FORGE_CURE)
        except (TimeoutError, httpx2.TimeoutException):
            reason = f"{url.host} made no progress for {self._patience:g}s, the --git-repos-timeout"
            raise SyncError(reason, NETWORK_CURE) from None
        except (httpx2.HTTPError, OSError) as error:
            cure = _CERTIFICATE_CURE if "certificate" in str(error).lower() else NETWORK_CURE
            raise SyncError(f"cannot reach {url.host}: {str(error) or type(error).__name__}", cure) from None
        with suppress(ValueError, RecursionError):
            return response, json.loads(data)
        return response, None


@asynccontextmanager
async def open_api(api: str, authorization: str, patience: float) -> AsyncIterator[ApiClient]:
    headers = {"Accept": "application/json", "User-Agent": f"acdc-mcp/{__version__}"}
    if authorization:
        headers["Authorization"] = authorization
    try:
        verify = httpx2.create_ssl_context()
        if authority := os.environ.get("GIT_SSL_CAINFO"):
            verify.load_verify_locations(authority)
        http = httpx2.AsyncClient(headers=headers, timeout=patience, verify=verify)
    except OSError as error:
        raise SyncError(f"cannot read the certificate authorities: {error}", _CERTIFICATE_CURE) from None
    except (ValueError, ImportError, httpx2.InvalidURL):  # their messages may quote the proxy's password
        cure = "Give HTTPS_PROXY, HTTP_PROXY and ALL_PROXY as http://host:port, or unset them. SOCKS needs socksio."
        raise SyncError("a proxy variable is unusable", cure) from None
    async with http:
        yield ApiClient(http, api, patience)


def read_page(body: Any, link: str | None) -> tuple[list[Any], str]:
    """The items, and the next page's link. Bitbucket has both in an object; the others give a list and a header."""
    if isinstance(body, dict):
        body, link = body.get("values"), body.get("next")
    if not isinstance(body, list) or not isinstance(link, str | None):
        raise SyncError("the reply is not a list of repositories", _NO_FORGE_CURE)
    return body, link or ""


def seconds_to_wait(headers: Mapping[str, str], now: float) -> float:
    """What a rate limit asks for. A minute if it does not say.

    GitHub sends the time when the hour's quota is renewed with every reply. It applies only once that quota is spent.
    """
    after = headers.get("retry-after", "")
    is_spent = headers.get("x-ratelimit-remaining") == "0"
    reset = headers.get("x-ratelimit-reset" if is_spent else "ratelimit-reset", "")
    for read in (lambda: int(after), lambda: parsedate_to_datetime(after).timestamp() - now, lambda: int(reset) - now):
        with suppress(ValueError, OverflowError):
            return min(max(1.0, float(read())), _LONGEST_WAIT)
    return 60


def _check_status(response: httpx2.Response, body: Any) -> None:
    status, headers = response.status_code, response.headers
    if status == 200:
        return
    message = _message(body)
    is_spent = headers.get("x-ratelimit-remaining") == "0" or "rate limit" in message.lower()
    if status == 429 or "retry-after" in headers or (status == 403 and is_spent):
        until = time.time() + seconds_to_wait(headers, time.time())
        reason = "the forge's rate limit is reached" if status in (403, 429) else f"the forge answered {status}"
        advice = "" if "authorization" in response.request.headers else " A token raises the limit."
        raise RateLimitError(
            reason, f"It is tried again after {time.strftime('%H:%M:%S UTC', time.gmtime(until))}.{advice}", until
        )
    reason = f"the forge answered {status}" + (f" {quoted(redact(message), 200)}" if message else "")
    if status in (401, 403, 404):
        raise RefusedError(reason, status)
    raise SyncError(reason, "It is tried again soon." if status >= 500 else _NO_FORGE_CURE)


def _message(body: Any) -> str:
    if isinstance(body, dict):
        body = body.get("message") or body.get("error_description") or body.get("error")
    if isinstance(body, dict):
        body = body.get("message")
    return body if isinstance(body, str) else ""


def _is_same_site(one: httpx2.URL, other: httpx2.URL) -> bool:
    return (one.scheme, one.host, one.port) == (other.scheme, other.host, other.port)


def _path_of(url: httpx2.URL) -> bytes:
    return url.raw_path.partition(b"?")[0]
