"""The page in real Chromium: the one on PATH, or else Playwright's own."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from inarow.game.board import Board

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
PATIENCE = 60_000  # milliseconds: enough for a slow machine to compile
TWO_PEOPLE = "first=human&second=human"
LOST = "4244345623651515"  # by Red
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(path).exists() and "CI" not in os.environ:
            pytest.skip("needs Chromium, which .ci/run installs")
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def visit(browser, address):
    """Opens a link. No page may fail, break its security policy, or ask another server."""
    contexts, faults = [], []

    def open_page(link="", address=address, **options):
        contexts.append(browser.new_context(**{"reduced_motion": "reduce"} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent))
        page.goto(f"{address}#{link}")
        expect(page.locator("#status-text")).not_to_have_text(re.compile("Loading|Compiling"))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=re.compile(f"^{name}")).click()


def expect_moves(page, moves, at=None):
    rest = "(?!.*&at=)" if at is None else f".*&at={at}(&|$)"
    expect(page).to_have_url(re.compile(f"moves={moves}&{rest}"))


def expect_stones(page, count):
    expect(page.locator("#cells .stone:not(.ghost)")).to_have_count(count)


def hold(page, path):
    """Keeps back the page's requests to that path, in the list that it returns."""
    held = []
    page.route(f"**/api/{path}", lambda route: held.append(route))
    return held


def wait_for(page, held, count=1):
    while len(held) < count:
        page.wait_for_timeout(20)


def test_play_undo_redo_and_hint(visit):
    page = visit("moves=1212&first=human&second=net")
    press(page, "column 1")
    expect_moves(page, "121211")  # the champion blocks
    expect(page.get_by_role("status")).to_have_text("Yellow played column 1. Your move")
    label = "column 1 from the bottom: Red, Red, Red, Yellow"
    expect(page.get_by_role("button", name=label)).to_be_visible()
    press(page, "Undo")
    expect_stones(page, 4)
    press(page, "Redo")
    expect_stones(page, 6)
    press(page, "Hint")
    expect(page.locator("#status-text")).to_have_text(re.compile(r"Hint: play column \d"))
    expect(page.locator(".hinted")).to_have_count(1)
    press(page, "New game")
    expect_stones(page, 0)
    page.go_back()
    expect_stones(page, 6)


def test_a_game_by_keyboard_ends_with_its_line_and_a_review(visit):
    page = visit(f"moves=12121&{TWO_PEOPLE}")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect_moves(page, "121216")
    page.keyboard.press("1")
    expect(page.locator("#status-text")).to_have_text("Red wins")
    expect(page.locator(".winning")).to_have_count(4)
    expect(page.locator("#review-summary")).to_have_text("Yellow lost the game at move 6.")
    expect(page.locator("#moves .decisive")).to_have_text("6??")
    page.locator("#mistakes .decisive").press("Enter")
    expect_moves(page, "1212161", at=5)
    expect(page.locator("#ratings thead th")).to_have_text(["Move", "Prior", "Search", "Perfect"])
    expect(page.locator("#ratings .best th")).to_have_text("1 ★")
    expect(page.locator("#ratings .loss")).to_have_count(6)
    page.keyboard.press("u")
    expect_moves(page, "1212161", at=4)


@pytest.mark.parametrize(("button", "stones"), [("Undo", 2), ("New game", 0)])
def test_a_late_answer_is_dropped(visit, button, stones):
    page = visit("moves=44&first=human&second=net")
    held = hold(page, "choice")
    press(page, "column 1")
    expect(page.locator("#status-text")).to_have_text("Champion (Yellow) is thinking…")
    wait_for(page, held)
    press(page, button)
    expect_stones(page, stones)
    held[0].fulfill(json={"move": "7"})
    press(page, "column 2")
    wait_for(page, held, 2)
    held[1].fulfill(json={"move": "3"})
    expect_moves(page, "44"[:stones] + "23")


def test_watching_pauses_and_its_link_restores_that(visit):
    page = visit("moves=&first=fixed&second=fixed")
    expect(page.locator("#moves button").nth(1)).to_be_visible()
    press(page, "Pause")
    expect(page).to_have_url(re.compile("paused"))
    again = visit(page.url.partition("#")[2])
    expect_stones(again, page.locator("#moves button").count())
    press(again, "Play on")
    expect(again.locator("#status-text")).to_contain_text("thinking")


def test_choosing_a_side_and_a_model_whose_name_stays_text(visit, model_names):
    page = visit()
    page.get_by_label("Yellow", exact=True).select_option(label=model_names[0])
    held = hold(page, "choice")
    press(page, "Swap sides")
    expect(page.locator("#status-text")).to_have_text(f"{model_names[0]} (Red) is thinking…")
    wait_for(page, held)
    held[0].continue_()
    expect_stones(page, 1)


def test_compiling_and_a_lost_server_are_explained_and_survived(visit):
    page = visit("moves=&first=human&second=fixed")
    held = hold(page, "choice")
    page.route("**/api/status", lambda route: route.fulfill(json={"compiling": True}))
    press(page, "column 1")
    expect(page.locator("#status-text")).to_contain_text("Compiling")
    wait_for(page, held)
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.unroute("**/api/choice")
    press(page, "Try again")
    expect_moves(page, "14")
    expect(page.locator("#problem")).to_be_hidden()


def test_a_bad_link_says_what_is_wrong(visit, address):
    page = visit()
    for link, message in {
        "moves=1111111": "column 1, which is full",
        "game=<b>go</b>": "The link is for <b>go</b>",
        "moves=&second=net:model=elsewhere": "net:model=elsewhere, who is not offered",
        "moves=&second=given:2": "an unnamed player, who is not offered",
        "moves=&network=trained:gone": "network trained:gone is not offered",
    }.items():
        page.goto(f"{address}#{link}")
        expect(page.get_by_role("alert")).to_contain_text(message)
        expect_moves(page, "")
    for at in ("3", "-1", "x"):
        page.goto(f"{address}#moves=44&at={at}")
        expect(page.get_by_role("alert")).to_contain_text(f"has no move {at}")
        expect_moves(page, "44")


def test_a_new_link_survives_a_drawing_of_the_old_game(visit):
    page = visit(f"moves=4&{TWO_PEOPLE}")
    expect_stones(page, 1)
    link = f"moves=123&{TWO_PEOPLE}"
    page.evaluate(f"location.hash = '{link}'; document.getElementById('analysing').click()")
    expect_stones(page, 3)


def test_stones_fall_unless_motion_is_reduced(visit):
    page = visit(f"moves=&{TWO_PEOPLE}")
    press(page, "column 1")
    expect(page.locator(".stone.new")).to_have_css("animation-name", "none")
    page.emulate_media(reduced_motion="no-preference")
    expect(page.locator(".stone.new")).to_have_css("animation-name", "fall")


def test_it_fits_a_small_phone(visit):
    page = visit("moves=12233434744", viewport={"width": 320, "height": 600}, has_touch=True)
    page.locator("#mistakes .decisive").tap()
    expect(page.locator("#ratings tbody tr")).to_have_count(7)
    assert page.locator("html").evaluate("root => root.scrollWidth") == 320
    assert page.locator("#ratings-frame").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_free_placement_by_keyboard_and_link(visit):
    page = visit(f"moves=44&{TWO_PEOPLE}")
    page.get_by_label("Board").select_option("five_in_a_row")
    press(page, "h8: empty")
    expect_stones(page, 1)
    for key in ("ArrowUp", "ArrowRight", "Space"):
        page.keyboard.press(key)
    expect_moves(page, r"h8\+i9")
    page.reload()
    expect(page.get_by_role("button", name="i9: Yellow")).to_be_disabled()


def test_the_address_holds_the_whole_game_and_back_undoes_a_discard(visit):
    page = visit(f"moves={LOST}")
    page.locator("#mistakes").get_by_role("button", name="Move 5:").click()
    expect_moves(page, LOST, at=4)
    page.reload()
    expect_stones(page, 4)
    expect(page.locator("#moves button")).to_have_count(len(LOST))
    expect(page.get_by_role("switch")).to_be_checked()
    expect(page.locator("#review-summary")).to_contain_text("Red lost")
    hold(page, "choice")
    press(page, "column 7")
    expect_moves(page, "42447")
    page.go_back()
    expect_moves(page, LOST, at=4)
    press(page, "One move on")
    press(page, "Play on")
    expect_moves(page, LOST[:5])
    page.go_back()
    expect(page.locator("#moves button")).to_have_count(len(LOST))
    expect_stones(page, 5)


def test_a_link_names_its_player_or_says_who_is_missing(visit, address):
    page = visit()
    expect(page).to_have_url(re.compile("second=minimax%3Adepth%3D3$"))
    page.goto(f"{address}#moves=4&first=human&second=minimax:depth=6")
    expect(page.get_by_role("alert")).to_contain_text("minimax:depth=6, who is not offered")
    expect(page.locator("#status-text")).to_have_text("minimax:depth=6 (Yellow) to move")
    expect(page).to_have_url(re.compile("moves=4&.*depth%3D6$"))
    press(page, "Use the default")
    expect(page).to_have_url(re.compile(r"moves=4\d&first=human&second=net$"))
    expect(page.locator("#problem")).to_be_hidden()


def test_a_finished_game_keeps_its_players(visit):
    page = visit(f"moves={LOST}&first=human&second=net")
    press(page, "Swap sides")
    expect(page.locator("#next-players")).to_be_visible()
    page.get_by_label("Red moves first").select_option("fixed")
    press(page, "One move back")
    expect_moves(page, LOST, at=15)
    press(page, "One move on")
    expect(page).to_have_url(re.compile("first=human&second=net$"))
    expect(page.locator("#status-text")).to_have_text("Champion (Yellow) wins")
    press(page, "New game")
    expect(page).to_have_url(re.compile("moves=4&first=fixed&second=human$"))


def test_keys_do_their_job_and_leave_a_menu_alone(visit):
    page = visit("moves=44&first=human&second=fixed&at=0")
    menu = page.get_by_label("Yellow", exact=True)
    menu.focus()
    menu.select_option(label="Easy: wins and blocks")
    page.keyboard.press("r")
    expect(page).to_have_url(re.compile("second=basic$"))
    page.keyboard.press("h")
    expect(page.locator(".hinted")).to_have_count(1)
    expect(menu).to_have_value("basic")
    menu.dispatch_event("pointerdown")
    menu.select_option("heuristic")
    expect(menu).not_to_be_focused()


def test_the_review_names_a_win_in_one(visit):
    page = visit("moves=12622542312156477334326751436")
    better = page.locator("#mistakes").get_by_text("Move 25:").inner_text()[-2]
    assert Board("126225423121564773343267").play(better).winner == 0


def test_gomoku_is_reviewed_though_the_loss_lay_beyond_the_search(visit):
    page = visit("game=Gomoku&moves=e7+d8+d7+g7+f7+c7+e9+e8+f8+c5+f9+f6+g9+h9+h10+f10+i11")
    expect(page.locator("#game :checked")).to_contain_text("gomoku")
    # After c5, Red's f9 and g9 make one open three and then two.
    summary = "Yellow seems to have lost the game at move 10."
    expect(page.locator("#review-summary")).to_have_text(summary)


def test_a_damaged_model_leaves_the_solver_at_work(visit):
    page = visit(f"moves={LOST}&at=4&analysis=1&network=trained:truncated")
    expect(page.locator("#review-summary")).to_contain_text("Red lost")
    expect(page.locator("#ratings thead th")).to_have_text(["Move", "Perfect"])
    expect(page.locator("#analysis-problem")).to_contain_text("truncated or altered")
    expect(page.locator("#network")).to_have_value("trained:truncated")


def test_a_column_is_typed_with_all_its_digits(visit, run_server, tmp_path):
    with run_server(tmp_path, "--game", "12x4k4", "--opponent", "human") as (_, address):
        page, moves = visit(address=address), []
        for keys, move in [("12", "12"), ("2", "2"), ("1\n", "1"), ("1310", "10"), ("1", "1")]:
            page.keyboard.type(keys)
            moves.append(move)
            expect_moves(page, r"\+".join(moves))


def test_by_touch_the_board_and_the_current_move_stay_in_sight(visit, drawn_game):
    page = visit(f"moves={drawn_game[:-1]}&{TWO_PEOPLE}", **PHONE)
    page.get_by_role("button", name=f"column {drawn_game[-1]} from").tap()
    expect(page.locator("#review-summary")).to_contain_text("A draw")
    expect(page.locator("#moves small")).to_have_text([f"{n}." for n in range(1, 43)])
    current = page.locator("#moves [aria-current=true]")
    page.locator("html").evaluate("root => root.scrollTo(0, root.scrollHeight)")
    expect(current).to_be_in_viewport(ratio=0.99)
    for control, ply in [("#earlier", 41), ("#review-chart :nth-child(3)", 2), ("#later", 3)]:
        page.locator(control).tap()
        expect_stones(page, ply)
        expect(page.locator("#board")).to_be_in_viewport(ratio=0.99)
    expect(current).to_have_accessible_name(re.compile("^Move 3:"))
    page.locator("html").evaluate("root => root.scrollTo(0, root.scrollHeight)")
    expect(current).to_be_in_viewport(ratio=0.99)
