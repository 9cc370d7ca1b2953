"""Certificates for servers on loopback."""

import shutil
import ssl
import subprocess

import pytest

needs_openssl = pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")


def make_certificate(path, name, *more):
    files = path.with_suffix(".pem"), path.with_suffix(".key")
    words = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}".split()
    subprocess.run([*words, "-out", files[0], "-keyout", files[1], *more], check=True, capture_output=True)
    return files


def serving_tls(certificate):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*certificate)
    return tls
