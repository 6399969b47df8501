import pytest

SMALL = ("capacity", "--fan-in", 32, "--trials", 8)


def test_each_method_holds_more_than_the_last(cli):
    hc, fixed, search = (
        cli(*SMALL, "--method", method, "--json").json
        for method in ("hc", "least-squares", "search")
    )
    assert hc["bound"] == fixed["bound"] == search["bound"] > 0
    assert 1.2 * hc["simulated"] < fixed["simulated"] < search["simulated"] / 1.4
    text = cli(*SMALL).out
    assert f"{hc['bound']} vectors" in text
    assert f"{hc['simulated']} ± " in text


def test_faults_cost_capacity_and_stuck_ones_cost_more(cli):
    sound, deleted, stuck = (
        cli(*SMALL, "--fault", f"{kind}-connections", "--share", share, "--json").json["simulated"]
        for kind, share in (("stuck", 0), ("deleted", 0.2), ("stuck", 0.2))
    )
    assert sound > deleted > stuck > 0


def test_a_whole_memory_is_judged_at_a_stated_output_noise(cli):
    memory = (*SMALL, "--cns", 64, "--method", "least-squares", "--json")
    sound = cli(*memory).json
    assert sound["output_noise"] == 0.01
    assert (
        sound["simulated"] > cli(*memory, "--fault", "stuck-cns", "--struck", 0.2).json["simulated"]
    )
    assert cli(*memory, "--fault", "deleted-cns", "--share", 1).json["simulated"] == 0


@pytest.mark.slow
def test_shared_taps_cost_capacity_only_where_they_are_searched_for(cli):
    def held(*options):
        return cli(*SMALL, *options, "--json").json["simulated"]

    for whole in ((), ("--cns", 64)):
        fixed = ("--method", "least-squares", *whole)
        assert held(*fixed, "--share", 8) > 0.9 * held(*fixed)
    assert held("--method", "search", "--share", 8) < 0.9 * held("--method", "search")
    broken = ("--fault", "stuck-connections", "--struck", 0.2)
    assert 0 < held("--share", 8, *broken) < held("--share", 8)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--noise", 0), "set --output-noise"),
        (("--noise", 10), "below 0.5, not 10"),
        (("--method", "best"), "one of hc"),
        (("--fault", "stuck-connections"), "go together"),
        (("--fault", "stuck-cns", "--share", 0.1), "give --cns"),
        (("--cns", 256, "--output-noise", 0.1), "copying its input"),
        (("--share", 0.1), "go together"),
        (("--cns", 260, "--share", 16), "does not divide 260 CNs"),
        (("--cns", 0), "leave it out"),
        (("--trials", 1), "at least 2"),
        (("--fan-in", 2), "more than the fan-in"),
        (("--fan-in", 10**6), "past the limit"),
        (("--fan-in", 4096, "--method", "search"), "past the limit"),
        (("--cns", 10**8), "past the limit"),
    ],
)
def test_bad_options_are_refused(cli, arguments, message):
    assert message in cli("capacity", *arguments, status=2).err
