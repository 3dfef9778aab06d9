from nightbench.pages.rendering import _with_code


def test_a_function_is_shown_as_code_and_stays_text():
    assert _with_code("`f<T>` +4 ms <b> `") == "<code>f&lt;T&gt;</code> +4 ms &lt;b&gt; `"
