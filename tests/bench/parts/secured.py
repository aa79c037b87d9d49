"""The reference over TLS, with a SCRAM login."""

from bench import exporters
from bench.comparison import print_costs
from bench.cost import measure
from bench.options import Options
from bench.shapes import REFERENCE
from bench.shared_reference import against_plain, plain_cost, reference
from bench.targets import Target


def run(options: Options) -> list[Target]:
    kafka, crowd = reference(options.scale)
    kafka.set_scram_password("bench", "s3cret", "SCRAM-SHA-512")
    plain = plain_cost(options)
    exporter = exporters.lagwatch(
        *("--tls.enabled", f"--tls.ca-file={kafka.certificate.cert}"),
        *("--sasl.enabled", "--sasl.mechanism=scram-sha512", "--sasl.username=bench", "--sasl.password=s3cret"),
    )
    cost = measure(exporter, kafka, crowd, options.polls, servers=kafka.address("SECURED"))
    print_costs(str(REFERENCE.scaled(options.scale)), {"plain": plain, "TLS and SCRAM": cost})
    return against_plain(cost, plain)
