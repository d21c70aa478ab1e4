"""moto, a stand-in for AWS, on loopback for the length of a `with` block."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from moto.server import ThreadedMotoServer

from tests.support.stacks import provider_mirror

PROVIDER = """
provider "aws" {
  region                      = "us-east-1"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  s3_use_path_style           = true
}
"""


@contextmanager
def moto():
    """Yield an environment that has the AWS provider, and sends its requests and the s3 backend's here."""
    with TemporaryDirectory() as folder:
        mirror = provider_mirror(Path(folder), ["providers", "aws"])
        with _serving() as endpoint:
            yield mirror | endpoint


@contextmanager
def _serving():
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    try:
        yield {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
    finally:
        server.stop()
