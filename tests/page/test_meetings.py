"""The page's meetings follow the calendar, and the zone of the device."""

import json
from datetime import UTC, datetime, timedelta

from selenium.webdriver.common.by import By

from tests.adapters.test_calendars import text_of
from tests.support.chromium import chromium, resize
from tests.support.cli import serving, watchbill
from tests.support.model_server import ModelServer, says

CONFIG = '[calendars.work]\nics = "work.ics"\n[models.local]\nmodel = "any"\nbase_url = "{model}"\n'
PREP = {"important": [], "preps": [{"id": "a", "text": "It is in Room 4. Bring the figures."}]}


def test_the_first_brief_takes_the_devices_zone_and_a_prep_follows_its_room(tmp_path):
    now = datetime.now(UTC)
    # One of the two is far from midnight, so that the meeting is today.
    zone = "Etc/GMT-1" if 4 <= now.hour < 16 else "Etc/GMT+12"

    def meet_in(room):
        start = f"DTSTART:{now + timedelta(minutes=30):%Y%m%dT%H%M00Z}|DURATION:PT30M"
        place = f"LOCATION:Room {room}|URL:https://zoom.us/j/{room}"
        (tmp_path / "work.ics").write_bytes(text_of(f"UID:a|SUMMARY:Review|{start}|{place}"))

    meet_in(4)
    with ModelServer(says(json.dumps(PREP))) as model:
        (tmp_path / "watchbill.toml").write_text(CONFIG.format(model=model.url))
        with serving(tmp_path) as service, chromium() as browser:
            assert watchbill(tmp_path, "tick").code == 0
            meet_in(9)
            resize(browser, 360, 740)
            browser.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": zone})
            browser.get(service.url)
            browser.find_element(By.NAME, "token").send_keys(f"{service.token}\n")
            browser.find_element(By.XPATH, f"//footer[contains(., 'Times are in {zone}')]")
            shown = browser.find_element(By.ID, "your-day").text
    assert "Room 9" in shown and "Bring the figures." in shown
    assert "Room 4" not in shown and "j/4" not in shown
