# What the released docs promise to users' programs. Add to it at a release. Take something out only together with
# an upgrade step in CHANGELOG.md.
#
# takes:  a command's arguments in their order, then its flags and their fixed values
# prints: the fields of its JSON, each with its kind of value

commands:
  chats:
    ask:
      takes: TEXT --chat --attach --incognito --route-only --creativity --reply-length --context --thinking
        --no-thinking --agent --model --sources-only --allow --allow-host --folder --batch
      prints: {chat: text, message: text, answer: text, route: text, calls: [{tool: text, arguments: object,
        result: text, status: text, outside: flag}], sources: list, widgets: list, model: text,
        reasoning: text, notices: list, interrupted: flag, usage: {prompt_tokens: number,
        evaluated_tokens: number, generated_tokens: number, model_calls: number, first_token_s: number,
        total_s: number}, error: text}
    chats list:
      takes: --batch
      prints: [{id: text, title: text, pinned: flag, created_at: text, updated_at: text}]
    chats show:
      takes: NAME --batch
      prints: {id: text, title: text, messages: [{id: text, role: text, text: text, interrupted: flag,
        versions: list, summary: text}]}
    chats search:
      takes: TEXT --limit --batch
      prints: [{id: text, title: text, message_id: text, snippet: text}]
    chats regenerate:
      takes: NAME --creativity --reply-length --context --thinking --no-thinking --agent --model
        --sources-only --allow --allow-host --folder --batch
      prints: {chat: text, message: text, answer: text, route: text, calls: list, sources: list,
        widgets: list, model: text, reasoning: text, notices: list, interrupted: flag,
        usage: {prompt_tokens: number, evaluated_tokens: number, generated_tokens: number,
        model_calls: number, first_token_s: number, total_s: number}}
    chats edit:
      takes: MESSAGE TEXT --creativity --reply-length --context --thinking --no-thinking --agent --model
        --sources-only --allow --allow-host --folder --batch
      prints: {chat: text, message: text, answer: text, route: text, calls: list, sources: list,
        widgets: list, model: text, reasoning: text, notices: list, interrupted: flag,
        usage: {prompt_tokens: number, evaluated_tokens: number, generated_tokens: number,
        model_calls: number, first_token_s: number, total_s: number}}
    chats switch:
      takes: MESSAGE --batch
      prints: {id: text, title: text, messages: [{id: text, role: text, text: text, interrupted: flag,
        versions: list, summary: text}]}
    chats rename:
      takes: NAME TITLE --batch
      prints: {id: text, title: text, pinned: flag, created_at: text, updated_at: text}
    chats pin:
      takes: NAME --off --batch
      prints: {id: text, title: text, pinned: flag, created_at: text, updated_at: text}
    chats trace:
      takes: MESSAGE --batch
      prints: {steps: list, calls: [{prompt: text, output: text, spans: list}], usage: object}
    chats export:
      takes: NAME --format json markdown -o --output --batch
      prints: {format: text, version: number, file: text, chats: any}
    chats import:
      takes: FILE --batch
      prints: {imported: number, updated: number, unchanged: number, errors: list}
    chats delete:
      takes: NAME --batch
      prints: {deleted: text}
  goals:
    goal:
      takes: TEXT --constraint --max-steps --learn --plan-only --chat --creativity --reply-length --context
        --thinking --no-thinking --agent --model --sources-only --allow --allow-host --folder --batch
      prints: {goal: text, status: text, state: text, reason: text, steps: number, tasks: list, rulings: list,
        spent: object, limits: object, chat: text, message: text, answer: text, route: text, calls: list,
        sources: list, widgets: list, model: text, reasoning: text, notices: list, interrupted: flag,
        usage: {prompt_tokens: number, evaluated_tokens: number, generated_tokens: number,
        model_calls: number, first_token_s: number, total_s: number}}
    goals list:
      takes: --batch
      prints: [{goal: text, status: text, state: text, reason: text, steps: number, tasks: list,
        rulings: list, spent: object, limits: object}]
    goals resume:
      takes: ID TEXT --creativity --reply-length --context --thinking --no-thinking --agent --model
        --sources-only --allow --allow-host --folder --batch
      prints: {goal: text, status: text, state: text, reason: text, steps: number, tasks: list, rulings: list,
        spent: object, limits: object, chat: text, message: text, answer: text, route: text, calls: list,
        sources: list, widgets: list, model: text, reasoning: text, notices: list, interrupted: flag,
        usage: {prompt_tokens: number, evaluated_tokens: number, generated_tokens: number,
        model_calls: number, first_token_s: number, total_s: number}}
    goals stop:
      takes: ID --batch
      prints: {goal: text, status: text, state: text, reason: text, steps: number, tasks: list, rulings: list,
        spent: object, limits: object}
    workflows add:
      takes: FILE --replace --batch
      prints: {name: text, text: text, inputs: list, steps: list, as_tool: flag, learned: flag}
    workflows list:
      takes: --batch
      prints: [{name: text, text: text, inputs: list, steps: list, as_tool: flag, learned: flag}]
    workflows show:
      takes: NAME --batch
      prints: {name: text, text: text, inputs: list, steps: list, as_tool: flag, learned: flag}
    workflows run:
      takes: NAME --input --creativity --reply-length --context --thinking --no-thinking --agent --model
        --sources-only --allow --allow-host --folder --batch
      prints: {goal: text, status: text, state: text, reason: text, steps: number, tasks: list, rulings: list,
        spent: object, limits: object, chat: text, message: text, answer: text, route: text, calls: list,
        sources: list, widgets: list, model: text, reasoning: text, notices: list, interrupted: flag,
        usage: {prompt_tokens: number, evaluated_tokens: number, generated_tokens: number,
        model_calls: number, first_token_s: number, total_s: number}}
    workflows remove:
      takes: NAME --batch
      prints: {removed: text}
    inbox list:
      takes: --batch
      prints: {waiting: list, upcoming: list, results: list}
    inbox approve:
      takes: ID --no --batch
    inbox cancel:
      takes: ID --batch
  learning:
    learn rate:
      takes: MESSAGE THUMB --correction --route --batch
      prints: {id: text, asked: text, wanted: text, unwanted: text, route: text}
    learn import:
      takes: FILE --agent --batch
      prints: {added: number}
    learn examples:
      takes: --agent --batch
      prints: [{id: text, asked: text, wanted: text, unwanted: text, route: text}]
    learn remove:
      takes: ID --batch
    learn improve:
      takes: --agent --batch
      prints: {id: text, state: text, instructions: text, nearest: number, scores: list, held_out: number}
    learn adopt:
      takes: ID --batch
    learn undo:
      takes: ID --batch
    learn history:
      takes: --agent --batch
      prints: {lessons: list, reflections: list}
    learn reflect:
      takes: --allow --no-allow --minutes --agent --batch
      prints: {lessons: list, reflections: list, allowed: flag, minutes: number}
    train prepare:
      takes: --student --source --teacher --count --passes --agent --batch
      prints: {id: text, state: text, estimate: {seconds: number, memory: number, download: number,
        device: text}}
    train show:
      takes: ID --batch
      prints: {id: text, state: text, steps: number, losses: list, before: any, after: any, samples: list}
    train list:
      takes: --agent --batch
      prints: [{id: text, state: text, steps: number, losses: list, before: any, after: any}]
    train adopt:
      takes: ID --batch
    train rollback:
      takes: ID --batch
    train delete:
      takes: ID --batch
  training:
    train run:
      takes: ID --batch
      prints: {id: text, state: text, steps: number, losses: list, before: number, after: number}
  teams:
    team run:
      takes: TEXT --form pair hierarchy society --agents --hours --place --creativity --reply-length --context
        --thinking --no-thinking --agent --model --sources-only --allow --allow-host --folder --member
        --max-minutes --max-tokens --batch
      prints: {goal: text, status: text, state: text, reason: text, steps: number, tasks: list, rulings: list,
        spent: object, limits: object, run: text, form: text, members: list, chat: text, message: text,
        answer: text, route: text, calls: list, sources: list, widgets: list, model: text, reasoning: text,
        notices: list, interrupted: flag, usage: {prompt_tokens: number, evaluated_tokens: number,
        generated_tokens: number, model_calls: number, first_token_s: number, total_s: number}}
    team list:
      takes: --batch
      prints: [{goal: text, status: text, state: text, reason: text, steps: number, tasks: list,
        rulings: list, spent: object, limits: object, run: text, form: text, members: list}]
    team show:
      takes: ID --batch
      prints: {goal: text, status: text, state: text, reason: text, steps: number, tasks: list, rulings: list,
        spent: object, limits: object, run: text, form: text, members: list, messages: list}
    team say:
      takes: ID TEXT --batch
    team pause:
      takes: ID --batch
    team resume:
      takes: ID --creativity --reply-length --context --thinking --no-thinking --agent --model --sources-only
        --allow --allow-host --folder --batch
    team stop:
      takes: ID --batch
      prints: {goal: text, status: text, state: text, reason: text, steps: number, tasks: list, rulings: list,
        spent: object, limits: object, run: text, form: text, members: list}
    team interview:
      takes: ID MEMBER TEXT --creativity --reply-length --context --thinking --no-thinking --agent --model
        --sources-only --allow --allow-host --folder --batch
      prints: {chat: text, message: text, answer: text, route: text, calls: list, sources: list,
        widgets: list, model: text, reasoning: text, notices: list, interrupted: flag,
        usage: {prompt_tokens: number, evaluated_tokens: number, generated_tokens: number,
        model_calls: number, first_token_s: number, total_s: number}}
  world:
    world run:
      takes: --task explore blocks object image sound --agents --seed --policy rule model --iterations --trial
        --without map organising coordination --creativity --reply-length --context --thinking --no-thinking
        --agent --model --sources-only --allow --allow-host --folder --member --max-minutes --max-tokens
        --batch
      prints: {goal: text, status: text, state: text, reason: text, steps: number, tasks: list, rulings: list,
        spent: object, limits: object, run: text, form: text, members: list, chat: text, message: text,
        answer: text, route: text, calls: list, sources: list, widgets: list, model: text, reasoning: text,
        notices: list, interrupted: flag, usage: {prompt_tokens: number, evaluated_tokens: number,
        generated_tokens: number, model_calls: number, first_token_s: number, total_s: number}, area: number,
        blocks: number, success: flag, iterations: number, policy: text}
  agents:
    agents list:
      takes: --batch
      prints: [{id: text, name: text, persona: text}]
    agents import:
      takes: FILE --batch
      prints: {id: text, name: text, persona: text}
    agents duplicate:
      takes: NAME --batch
      prints: {id: text, name: text, persona: text}
    agents export:
      takes: NAME -o --output --batch
      prints: {format: text, version: number, file: text}
    agents remove:
      takes: NAME --batch
      prints: {removed: text}
  chess:
    chess explain:
      takes: --fen --move --plain --agent --model --batch
      prints: {best: text, line: list, motifs: list, grade: text, text: text, plain: text, score: object,
        sentences: object}
    chess read:
      takes: FILE --batch
      prints: [{headers: object, moves: list, error: any}]
    chess review:
      takes: FILE -o --output --batch
      prints: [{headers: object, error: any, accuracy: {white: number, black: number}, moves: [{move: text,
        san: text, grade: text, text: text, best: text}]}]
    chess fetch:
      takes: NAME --site lichess chess.com --batch
      prints: {games: number, new: number}
    chess engine:
      takes: FILE --batch
      prints: {file: text}
    cognition:
      takes: --model --bare --data --count --seed --agent --batch
      prints: {scores: object, first_moves: number, reasoning_graded_by: text, marks: list}
  memory:
    memory add:
      takes: TEXT --at --kind user agent knowledge episode --agent --batch
      prints: {id: text}
    memory search:
      takes: TEXT -k --k --agent --batch
      prints: {hits: [{id: text, text: text, score: number, relevance: number}]}
    memory list:
      takes: --kind user agent knowledge episode --proposed --batch
      prints: [{id: text, text: text, kind: text, at: text, source: text, agent: any, pinned: flag,
        superseded_by: any}]
    memory edit:
      takes: ID TEXT --pinned --no-pinned --agent --batch
      prints: {id: text, text: text, kind: text, at: text, source: text, agent: any, pinned: flag,
        superseded_by: any}
    memory keep:
      takes: ID --batch
      prints: {id: text}
    memory forget:
      takes: ID --with-messages --batch
      prints: {forgotten: text, messages: [{id: text, chat: text, role: text}], messages_removed: flag}
    memory export:
      takes: -o --output --batch
      prints: {format: text, version: number, memories: list, records: list}
    memory consent:
      takes: FACTS --episodes --no-episodes --agent --batch
      prints: {agent: text, facts: text, episodes: flag}
    memory embedder:
      takes: NAME --batch
      prints: {embedder: text}
    chats remember:
      takes: NAME --batch
      prints: {chat: text}
    records create:
      takes: NAME FIELDS --agent --batch
    records add:
      takes: NAME CELLS --batch
    records list:
      takes: --batch
      prints: [{name: text, columns: list, rows: list}]
    records remove:
      takes: NAME --row --batch
  documents:
    docs add:
      takes: PATH --password --agent --batch
      prints: [{file: text, error: any, path: text, state: text, pages: number}]
    docs list:
      takes: --batch
      prints: [{file: text, error: any, path: text, state: text, pages: number}]
    docs search:
      takes: TEXT -k --k --agent --batch
      prints: {hits: [{file: text, page: number, time: text, text: text, path: text, score: number}]}
    docs keep:
      takes: NAME --batch
      prints: {kept: text}
    docs remove:
      takes: NAME --batch
      prints: {removed: list}
  senses:
    docs similar:
      takes: FILE --batch
      prints: {hits: [{file: text, path: text, score: number}]}
    speak:
      takes: TEXT -o --output --agent --voice --batch
      prints: {file: text, text: text, seconds: number}
    transcribe:
      takes: FILE --batch
      prints: {text: text, parts: [{time: text, text: text}]}
  tools:
    tools list:
      takes: --agent --batch
      prints: [{name: text, description: text, parameters: object, effect: text, source: any, asks: flag,
        lacks: text}]
    tools call:
      takes: NAME ARGUMENTS --folder --agent --batch
      prints: {tool: text, arguments: object, result: text, data: object, widgets: list}
    tools search:
      takes: TEXT -k --k --batch
      prints: {hits: [{name: text, score: number}]}
    tools import:
      takes: SPEC --base-url --name --key --key-variable --secret --batch
      prints: [{name: text, description: text, parameters: object, effect: text}]
    tools add:
      takes: NAME DESCRIPTION --inputs --url --method --key-place --script --key --key-variable --secret
        --batch
      prints: [{name: text, description: text, parameters: object, effect: text}]
    tools add-mcp:
      takes: NAME ADDRESS --key --key-variable --secret --batch
      prints: [{name: text, description: text, parameters: object, effect: text}]
    tools add-images:
      takes: URL --served-as --key --key-variable --secret --batch
      prints: [{name: text, description: text, parameters: object, effect: text}]
    tools key:
      takes: NAME --key --key-variable --secret --batch
      prints: {source: text, secrets: list}
    tools remove:
      takes: NAME --batch
      prints: {removed: list}
    tools allow:
      takes: NAME --off --agent --batch
      prints: {agent: text, tool: text, always: flag}
    tools folder:
      takes: PATH --off --agent --batch
      prints: {agent: text, folders: list}
    tools web:
      takes: STATE --engine --batch
      prints: {enabled: flag, engine: text}
  models:
    models list:
      takes: --batch
      prints: [{id: text, name: text, installed: flag, active: flag, remote: flag, origin: text, tasks: list,
        speed: object}]
    models add:
      takes: SOURCE --served-as --key --key-variable --context --remote --vision --batch
      prints: {id: text, name: text, installed: flag, active: flag, remote: flag, origin: text, tasks: list,
        speed: any}
    models use:
      takes: NAME --task reply code act choose summarise fallback --batch
      prints: {id: text, name: text, installed: flag, active: flag, remote: flag, origin: text, tasks: list,
        speed: any}
    models remove:
      takes: NAME --batch
      prints: {removed: text}
    models measure:
      takes: NAME --batch
      prints: {id: text, name: text, installed: flag, active: flag, remote: flag, origin: text, tasks: list,
        speed: object}
    models set:
      takes: --creativity --reply-length --context --thinking --no-thinking --batch
      prints: {creativity: number, reply_length: number, context: number, thinking: flag}
    models allow:
      takes: NAME --agent --batch
      prints: {agent: text, model: text, allowed: flag}
    models deny:
      takes: NAME --agent --batch
      prints: {agent: text, model: text, allowed: flag}
  serving:
    serve:
      takes: --port --model --batch
      prints: {url: text, token: text}
  upkeep:
    backup create:
      takes: FILE --batch
      prints: {file: text}
    backup list:
      takes: --batch
      prints: [{file: text, at: number}]
    backup restore:
      takes: FILE --batch
      prints: {restored: text}
    data show:
      takes: --batch
      prints: {home: text, models: text, bytes: object}
    data move:
      takes: FOLDER --batch
      prints: {home: text}
    offline status:
      takes: --batch
      prints: {forbidden: flag, ready: flag, components: [{name: text, purpose: text, size: number,
        here: flag}]}
    offline prepare:
      takes: --batch
      prints: {forbidden: flag, ready: flag, components: [{name: text, purpose: text, size: number,
        here: flag}]}
    offline on:
      takes: --batch
      prints: {forbidden: flag, ready: flag, components: [{name: text, purpose: text, size: number,
        here: flag}]}
    offline off:
      takes: --batch
      prints: {forbidden: flag, ready: flag, components: [{name: text, purpose: text, size: number,
        here: flag}]}
    offline log:
      takes: --clear --batch
      prints: [{at: number, host: text, purpose: text, made: flag}]
    menu:
      takes: --batch
      prints: {file: text}
    uninstall:
      takes: --yes --data --batch
      prints: {removed: list}
    doctor:
      prints: {ok: flag, checks: [{name: text, ok: flag, detail: text, fix: text}]}

source: {file: text, page: number, quote: text, document: text, time: text}

# The built-in tools and their parameters. A question mark follows an optional one.
tools:
  calculator: expression
  convert_units: value from_unit to_unit
  shift_date: date amount unit
  days_between: start end
  weekday: date
  current_time: timezone?
  list_files: folder?
  read_file: path
  search_files: text
  open_file: path
  write_file: path content
  append_file: path content
  delete_file: path
  undo_file_change: change?
  find_files: pattern containing?
  describe_files: pattern
  copy_file: path to
  move_file: path to
  count_lines: text header?
  count_words: text
  count_matches: text word
  keep_lines: text containing where? header?
  drop_lines: text containing where? header?
  drop_blank_lines: text
  sort_lines: text order? header?
  unique_lines: text header?
  reverse_lines: text header?
  first_lines: text count header?
  last_lines: text count header?
  common_lines: text other header?
  missing_lines: text other header?
  replace_text: text old new
  change_case: text case
  extract: text kind
  join: texts header?
  count_rows: table
  filter_rows: table column test value
  sort_rows: table column order?
  highest_rows: table column count?
  lowest_rows: table column count?
  get_columns: table columns
  add_column: table name formula
  total: table column?
  average: table column?
  median: table column?
  maximum: table column?
  minimum: table column?
  total_per: table group column
  average_per: table group column
  count_per: table group
  to_json: table
  to_csv: table
  round_number: number places
  clone_repository: url folder?
  add_todo: items
  list_todos: ""
  complete_todo: item done?
  remove_todo: item
  search_memory: query
  remember: fact
  search_documents: query
  web_search: query
  read_page: url
  run_python: code
  set_reminder: text when
  list_reminders: ""
  cancel_reminder: about
  start_at_login: ""
  daily_briefing: ""
  start_agent: agent task
  message_agent: agent message
  list_agents: ""
  dismiss_agent: agent
  transcribe_audio: path
  read_image_text: path
  describe_image: path question?
  speak: text
