"""A YAML or SCXML file, read into python-statemachine's description of a chart."""

from pathlib import Path
from xml.etree.ElementTree import ParseError

import yaml
from statemachine.exceptions import InvalidDefinition

from watchbill.workflows.definition import Definition
from watchbill.workflows.scxml_charts import read_scxml
from watchbill.workflows.yaml_charts import read_yaml

MAX_FILE_BYTES = 200_000
_YAML, _SCXML = (".yaml", ".yml"), (".scxml", ".xml")


def is_chart_file(name: str) -> bool:
    return Path(name).suffix.lower() in _YAML + _SCXML


def read_file(path: Path) -> Definition:
    """Raises ValueError."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InvalidDefinition(f"It is larger than {MAX_FILE_BYTES:,} bytes. Split the workflow.")
        text = path.read_text(encoding="utf-8-sig").lstrip("\n")
        if not text.strip():
            raise InvalidDefinition("it is empty. Add its states.")
        definition = read_yaml(text) if path.suffix.lower() in _YAML else read_scxml(text)
    except OSError as error:
        problem = f"it cannot be read: {error.strerror}. Check the path."
    except UnicodeDecodeError:
        problem = "it is not UTF-8 text. Save it as UTF-8."
    except (yaml.YAMLError, ParseError) as error:
        said = " ".join(str(error).replace('"<unicode string>", ', "").split())
        problem = f"it is not well formed: {said}. Correct it there."
    except (InvalidDefinition, ValueError) as error:
        problem = str(error)
    except RecursionError:
        problem = "it is nested too deeply. Flatten it."
    except KeyError as error:
        problem = f"an entry lacks its {error}. Add it."
    except (TypeError, AttributeError):
        problem = "a list or a mapping stands where the other, or text, belongs. Check the indentation."
    else:
        definition.chart.name = definition.chart.name or path.stem
        return definition
    raise ValueError(problem)
