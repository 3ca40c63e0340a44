"""The command-line flags that make Chromium repeatable, and keep it off the network."""

from typing import Literal, TypeAlias

Network: TypeAlias = Literal["none", "loopback", "open"]
HEAP_LIMIT_MB = 1024

# Requests go to the game's server as a proxy. These close the ways round a proxy.
OFFLINE_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]
REPEATABLE_FLAGS = [
    "--disable-smooth-scrolling",
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--disable-threaded-animation",
    "--disable-new-content-rendering-timeout",
    # This replaces Playwright's settings, which tell pages of a mouse, so those are repeated.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4,"
    "imageAnimationPolicy=2",
    "--autoplay-policy=no-user-gesture-required",
    "--enable-unsafe-swiftshader",
    f"--js-flags=--max-old-space-size={HEAP_LIMIT_MB}",
    # This replaces Playwright's list, so the features that matter in it are repeated.
    "--disable-features=DeferRendererTasksAfterInput,RenderDocument,BackForwardCache,PaintHolding,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,Translate,"
    # With it, the compositor repaints a scrolled box by itself. The page's own update then waits for that to
    # be drawn, while a frame that is drawn on demand waits for the page's update, and never comes.
    "RasterInducingScroll",
]
FRAME_CONTROL_FLAGS = ["--enable-begin-frame-control", "--run-all-compositor-stages-before-draw"]

# With every frame in one process, each gets a script that is added to new documents before its own.
ONE_PROCESS_FLAG = "--disable-site-isolation-trials"


def network_flags(network: Network, host: str) -> list[str]:
    """The flags that limit a browser to a network. On loopback, this machine may be named `host` too."""
    if network != "loopback":
        return OFFLINE_FLAGS if network == "none" else []
    hosts = ["127.0.0.1", "::1", "localhost", "*.localhost", host]
    rules = ", ".join(["MAP * ~NOTFOUND", *(f"EXCLUDE {name}" for name in hosts)])
    # The last of two flags with one name counts.
    return [*OFFLINE_FLAGS, f"--host-resolver-rules={rules}", "--no-proxy-server"]
