import pytest

from supervisor.runners.file_kinds import holds_expected_values, is_scratch, sets_checks


@pytest.mark.parametrize(
    ("has_role", "with_role", "without_role"),
    [
        (
            is_scratch,
            "tmp/a.py temp/x/a.go scratch/src/a.rs debug_cart.py scripts/debug-login.mjs repro.js tmp_check.sh "
            "scratch2.py .tmp-run.ts temp.py cart_tmp.py tests/debug_cart.py",
            "template.py debugger.py debug.py src/debug.ts src/debug_cart.py debug_utils.py temp_sensor.c tmpl/a.go "
            "lib/temp/units.rb reprocess.py tmpfile.c tests/test_crash_repro.py attempt.py",
        ),
        (
            sets_checks,
            "eslint.config.mjs web/.eslintrc.json .eslintrc tsconfig.build.json pyproject.toml pytest.ini setup.cfg "
            "tests/conftest.py jest.e2e.config.js vitest.config.ts .golangci.yml .clippy.toml package.json Makefile "
            ".eslintignore .gitignore .flake8 Cargo.toml .rubocop.yml phpunit.xml.dist",
            "config.py src/eslint.ts package-lock.json tailwind.config.js settings.yaml README.md tests/test_a.py",
        ),
        (
            holds_expected_values,
            "src/__snapshots__/a.test.ts.snap cart/testdata/in.go tests/fixtures/a.json total.golden "
            "src/snapshots/shop__total.snap tests/snapshots/snap_cart.py tests/ui/move.stderr Cart.approved.txt",
            "snapshot.py src/snapshots/store.ts tests/test_cart.py golden_ratio.py expected.go",
        ),
    ],
)
def test_a_path_tells_a_files_role(has_role, with_role, without_role):
    paths = f"{with_role} {without_role}".split()
    assert [path for path in paths if has_role(path)] == with_role.split()
