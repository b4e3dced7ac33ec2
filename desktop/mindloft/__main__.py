from mindloft.cli import main

raise SystemExit(main())
