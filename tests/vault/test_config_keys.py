from memdeck.vault.config_keys import misspelt_keys
from support import memdeck


def test_near_misses_are_named_and_other_unknown_keys_are_not(plain_home):
    blog = {"dir": "~/blog", "colour": "red", "long_term": "L", "memory": {"short-term": "S"}}
    plain_home.configure(contexts={"blog": blog, "bare": None}, mirror="backup", version=2, _root="old")
    warnings = [
        '~/memory/contexts.json: mirror is ignored. Did you mean "mirrors"?',
        '~/memory/contexts.json: contexts.blog.dir is ignored. Did you mean "directory"?',
        "~/memory/contexts.json: contexts.blog.long_term is ignored. "
        'Did you mean "long_term", inside "memory"?',
        '~/memory/contexts.json: contexts.blog.memory.short-term is ignored. Did you mean "short_term"?',
    ]
    assert memdeck("contexts").stderr.splitlines() == warnings
    assert memdeck("init", "--config", plain_home.config).stderr.splitlines() == warnings
    assert memdeck("contexts", "--names").stderr == ""


def test_a_sound_config_gets_no_warning(plain_home):
    assert misspelt_keys(plain_home.vault) == []
