from fairbench.testing import check_plugin


def test_the_method_keeps_the_contract():
    check_plugin("example")
