import pytest

from inarow.support.errors import redact, run_command


@pytest.mark.parametrize(
    "url",
    [
        "postgresql+psycopg://ada:hunter2@host:5432/sweeps",
        "postgresql://host/sweeps?user=ada&password=hunter2",
        "http://ada:a/b@hunter2@host:5000",
        "https://hunter2@host/model",
        "https://host/model?X-Amz-Signature=hunter2&size=1",
    ],
)
def test_credentials_are_hidden_and_the_host_is_not(url):
    assert "hunter2" not in redact(f"cannot reach {url}: refused")
    assert "host" in redact(url)


@pytest.mark.parametrize(
    "text",
    [
        "models:/inarow-connect4@champion",
        "http://127.0.0.1:5000/models/inarow@champion",
        "wasbs://container@account.blob.invalid/model",
        "sqlite:////data/sweeps.db",
    ],
)
def test_other_uris_stay_as_they_are(text):
    assert redact(text) == text


def test_a_traceback_hides_them_too():
    url = "http://ada:hunter2@host"
    with pytest.raises(SystemExit, match=r"KeyError: .http://\*\*\*@host"):
        run_command(lambda: {}[url])
