"""What tests read from a report's page."""

from playwright.sync_api import expect

from results.made import colour
from support import picture


def texts(locator):
    return [" ".join(text.split()) for text in locator.all_inner_texts()]


def expect_step(page, step, *screens):
    """By the pixels on show, and not only by the counter. `screens` are the steps that each side shows."""
    expect(page.locator(".timeline output")).to_contain_text(f"step {step} of")
    for screen, shown_step in zip(page.locator(".screen").all(), screens or [step], strict=True):
        screen.locator("img").evaluate("image => image.decode()")
        shown = picture(screen.screenshot())
        assert shown.getpixel((shown.width * 3 // 4, shown.height * 3 // 4)) == colour(shown_step)
