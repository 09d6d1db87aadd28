$schema: https://json-schema.org/draft/2020-12/schema
$defs:
  ArcRule:
    additionalProperties: false
    description: A score for arcs between these tags.
    properties:
      heads:
        description: The head has one of these tags.
        items:
          enum:
          - ADJ
          - ADP
          - ADV
          - AUX
          - CCONJ
          - DET
          - INTJ
          - NOUN
          - NUM
          - PART
          - PRON
          - PROPN
          - PUNCT
          - SCONJ
          - SYM
          - VERB
          - X
          type: string
        title: Heads
        type: array
      dependents:
        description: The dependent has one of these. Left out, it may have any.
        items:
          enum:
          - ADJ
          - ADP
          - ADV
          - AUX
          - CCONJ
          - DET
          - INTJ
          - NOUN
          - NUM
          - PART
          - PRON
          - PROPN
          - PUNCT
          - SCONJ
          - SYM
          - VERB
          - X
          type: string
        title: Dependents
        type: array
      score:
        description: Added to the arc's score.
        title: Score
        type: number
    title: ArcRule
    type: object
  Baseline:
    additionalProperties: false
    description: Scores that need no model.
    properties:
      method:
        enum:
        - adjacent
        - distance
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
    title: Baseline
    type: object
  CoTraining:
    additionalProperties: false
    description: Two views of a sentence learn from the rules, and then from each other.
    properties:
      texts:
        description: What to train on.
        items:
          $ref: '#/$defs/TrainingText'
        minItems: 1
        title: Texts
        type: array
      max_tokens:
        default: 40
        description: Leave out longer sentences.
        exclusiveMinimum: 0
        title: Max Tokens
        type: integer
      seeds:
        default: 1
        description: Train this many pairs of views. All are scored in the same pass, and `Parser` uses the first.
        exclusiveMinimum: 0
        title: Seeds
        type: integer
      rank:
        default: 32
        description: The size of the space in which the first view measures distances.
        exclusiveMinimum: 0
        title: Rank
        type: integer
      rounds:
        default: 8
        description: How often the views teach each other, for an epoch each time.
        minimum: 0
        title: Rounds
        type: integer
      sharpness:
        default: 3
        description: Multiplies a teacher's scores, so that it is surer of its best tree.
        exclusiveMinimum: 0
        title: Sharpness
        type: number
      rate:
        default: 0.002
        description: AdamW's learning rate, which falls to 0 in each round.
        exclusiveMinimum: 0
        title: Rate
        type: number
      batch:
        default: 48
        description: Sentences in a batch.
        exclusiveMinimum: 0
        title: Batch
        type: integer
      rules:
        $ref: '#/$defs/RuleTable'
        description: The rules that teach.
    title: CoTraining
    type: object
  Compare:
    additionalProperties: false
    description: 'A paired comparison of systems, or of models within one system: `snakemake compare`.'
    properties:
      systems:
        default: []
        description: Each of these is tested against the first.
        items:
          type: string
        title: Systems
        type: array
      models:
        default: []
        description: 'Or each of these, with all else equal: keys of `models`, hub names or folders.'
        items:
          type: string
        title: Models
        type: array
      system:
        default: forward-cmi
        description: The system that the models are put into.
        title: System
        type: string
      role:
        anyOf:
        - enum:
          - target
          - proposal
          - encoder
          type: string
        - type: 'null'
        default: null
        description: Which of its models they replace. Left out, the first that it uses.
        title: Role
      datasets:
        default: []
        description: Left out, the report's dataset.
        items:
          type: string
        title: Datasets
        type: array
    title: Compare
    type: object
  Constraints:
    additionalProperties: false
    description: A decoder, and what it must respect.
    properties:
      decoder:
        default: mst
        description: '`mst` (any tree), `projective`, or perturbed masking''s `perturbed-released` or `perturbed-corrected`.'
        title: Decoder
        type: string
      leaves:
        default: []
        description: Words with these tags, such as `[DET, ADP]`, take no dependents. The best such tree is found exactly.
        items:
          enum:
          - ADJ
          - ADP
          - ADV
          - AUX
          - CCONJ
          - DET
          - INTJ
          - NOUN
          - NUM
          - PART
          - PRON
          - PROPN
          - PUNCT
          - SCONJ
          - SYM
          - VERB
          - X
          type: string
        title: Leaves
        type: array
      sides:
        additionalProperties:
          anyOf:
          - enum:
            - left
            - right
            type: string
          - type: 'null'
        description: 'On which side a tag''s head must lie, wherever that is possible. `{DET: right}` makes determiners attach

          rightward.'
        propertyNames:
          enum:
          - ADJ
          - ADP
          - ADV
          - AUX
          - CCONJ
          - DET
          - INTJ
          - NOUN
          - NUM
          - PART
          - PRON
          - PROPN
          - PUNCT
          - SCONJ
          - SYM
          - VERB
          - X
        title: Sides
        type: object
      halve:
        default: []
        description: 'The paper''s function-word constraint: halve these words'' scores until they are leaves.'
        items:
          enum:
          - ADJ
          - ADP
          - ADV
          - AUX
          - CCONJ
          - DET
          - INTJ
          - NOUN
          - NUM
          - PART
          - PRON
          - PROPN
          - PUNCT
          - SCONJ
          - SYM
          - VERB
          - X
          type: string
        title: Halve
        type: array
      adjacent:
        anyOf:
        - exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        description: The threshold of the paper's adjacent-connect constraint.
        title: Adjacent
      forest:
        default: false
        description: As in the paper's code, a score of zero is no edge, so that the result may be a forest.
        title: Forest
        type: boolean
      gold_root:
        default: false
        description: Give perturbed masking's decoder the gold root, as its released code does. Tables flag it.
        title: Gold Root
        type: boolean
    title: Constraints
    type: object
  CorpusPmi:
    additionalProperties: false
    description: Context-free PMI from co-occurrence in the training sentences.
    properties:
      method:
        const: corpus-pmi
        default: corpus-pmi
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
    title: CorpusPmi
    type: object
  Cpmi:
    additionalProperties: false
    description: 'The CPMI study: `snakemake cpmi`.'
    properties:
      english:
        default: []
        description: 'Datasets in order of preference: the first that has a source is used.'
        items:
          type: string
        title: English
        type: array
      scorers:
        description: More scorers, which stay out of the paper's tables.
        title: Scorers
        type: object
        additionalProperties:
          anyOf:
          - $ref: '#/$defs/Baseline'
          - $ref: '#/$defs/Random'
          - $ref: '#/$defs/Rules'
          - $ref: '#/$defs/RefinedRules'
          - $ref: '#/$defs/OnePass'
          - $ref: '#/$defs/Student'
          - $ref: '#/$defs/ForwardCmi'
          - $ref: '#/$defs/DeltaEnergy'
          - $ref: '#/$defs/Pmi'
          - $ref: '#/$defs/PosPmi'
          - $ref: '#/$defs/PerturbedMasking'
          - $ref: '#/$defs/MaskedEmbedding'
          - $ref: '#/$defs/MlmBias'
          - $ref: '#/$defs/CorpusPmi'
          - $ref: '#/$defs/Word2Vec'
          - $ref: '#/$defs/LstmPmi'
          - $ref: '#/$defs/Custom'
          - type: 'null'
      compare:
        default: []
        description: The scorers compared on the English dataset.
        items:
          type: string
        title: Compare
        type: array
      languages:
        default: []
        description: PUD languages by name, such as Finnish, or keys of `datasets`.
        items:
          type: string
        title: Languages
        type: array
      release:
        default: '2.7'
        description: The release of the PUD treebanks.
        title: Release
        type: string
      releases:
        additionalProperties:
          type: string
        description: Another release for some languages. Tables and figures name it beside the language.
        title: Releases
        type: object
      max_words:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Keep PUD sentences of 2 to this many words that are not punctuation. CPMI's cost is cubic in their length.
        title: Max Words
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Evaluate this many sentences of each PUD treebank; the others give its lexicon.
        title: Subsample
      multilingual:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The CPMI scorer that runs on every language.
        title: Multilingual
      systems:
        default: []
        description: Other systems to run on every language.
        items:
          type: string
        title: Systems
        type: array
    title: Cpmi
    type: object
  Custom:
    additionalProperties: false
    description: A user's own function.
    properties:
      method:
        description: A built-in method, an entry point's name, or `module:function`.
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      uses:
        default: []
        description: What the function reads from its resources.
        items:
          enum:
          - target
          - proposal
          - lexicon
          - corpus
          type: string
        title: Uses
        type: array
      options:
        additionalProperties: true
        description: Keyword arguments for the function.
        title: Options
        type: object
      directed:
        default: false
        description: The matrix is `[head, dependent]`, with each word's score for being the root on the diagonal.
        title: Directed
        type: boolean
    title: Custom
    type: object
  Dataset:
    additionalProperties: false
    description: Sentences to evaluate on.
    properties:
      source:
        $ref: '#/$defs/Source'
        description: The treebank that holds them.
      language:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: 'Its language''s code, which also starts the file names of its UD sources. Left out, it is taken from
          the file''s

          name, or for a local file identified from its text.'
        title: Language
      train:
        anyOf:
        - $ref: '#/$defs/Source'
        - type: 'null'
        default: null
        description: 'The treebank for grammars and other trained models, and for the lexicon unless that is given. Left out,
          it is a

          UD treebank''s own train split.'
      lexicon:
        anyOf:
        - const: held-out
          type: string
        - $ref: '#/$defs/Source'
        - type: 'null'
        default: null
        description: 'Another treebank for the lexicon, or `held-out` for the sentences of `source` that are not selected.
          With no

          `train`, it is `held-out`. If too few are left over, scorers that need it score half, and the rest give it.'
        title: Lexicon
      max_words:
        anyOf:
        - minimum: 2
          type: integer
        - type: 'null'
        default: null
        description: Keep sentences of 2 to this many words, not counting punctuation.
        title: Max Words
      min_words:
        default: 2
        description: Leave out shorter sentences.
        minimum: 2
        title: Min Words
        type: integer
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Keep a seeded sample of this many sentences.
        title: Subsample
      models:
        additionalProperties:
          $ref: '#/$defs/Model'
        description: 'Other models for this dataset alone, as in `{target: dbmdz/german-gpt2}`.'
        title: Models
        type: object
      scorers:
        additionalProperties:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
        description: 'Other settings for some scorers on this dataset alone, as in `{forward-cmi: {window: 8}}`.'
        title: Scorers
        type: object
      skip:
        default: []
        description: Scorers not to run on it.
        items:
          type: string
        title: Skip
        type: array
      tables:
        default: true
        description: Give it a column in Tables 4 and 5.
        title: Tables
        type: boolean
      cite:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The dataset whose published figures stand beside ours, if not the one of this name.
        title: Cite
    title: Dataset
    type: object
  DeltaEnergy:
    additionalProperties: false
    description: The paper's score, and true CMI as the quantity `cmi`.
    properties:
      method:
        const: delta-energy
        default: delta-energy
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      pos:
        default: true
        description: Limit substitutes to the lexicon's words for the gold tags.
        title: Pos
        type: boolean
      estimator:
        default: sweep
        description: '`mh` is the paper''s sampler. `sweep` substitutes one word at a time, `joint` also scores the likeliest
          pairs of

          substitutes in full, and `guided` searches for those pairs, which brings it nearest to the sampler.'
        enum:
        - mh
        - sweep
        - joint
        - guided
        title: Estimator
        type: string
      candidates:
        anyOf:
        - minimum: 2
          type: integer
        - type: 'null'
        default: null
        description: 'How many other words are tried in each word''s place. Left null, it is 24 for `sweep`, 96 for `joint`
          and 384 for

          `guided`.'
        title: Candidates
      cells:
        default: 144
        description: 'How many pairs of substitutes `joint` scores in full, and `guided` in each of its three rounds. Up to
          1,024

          pairs, all are.'
        exclusiveMinimum: 0
        title: Cells
        type: integer
      samples:
        default: 128
        description: '`mh`: how many samples are kept for each pair of words.'
        minimum: 2
        title: Samples
        type: integer
      thinning:
        default: 12
        description: '`mh`: steps between samples.'
        exclusiveMinimum: 0
        title: Thinning
        type: integer
      burn_in:
        default: 256
        description: '`mh`: steps before sampling starts.'
        minimum: 0
        title: Burn In
        type: integer
      tries:
        default: 16
        description: '`mh`: proposals at each update of a slot.'
        exclusiveMinimum: 0
        title: Tries
        type: integer
      shuffles:
        default: 4
        description: '`mh`: permutations of the samples that stand for the product of marginals.'
        exclusiveMinimum: 0
        title: Shuffles
        type: integer
      margin:
        default: 15
        description: '`mh`: tokens of the sentence that a chain sees on either side of its pair. The estimate reads them all.'
        minimum: 0
        title: Margin
        type: integer
      conventions:
        default: text
        description: 'What the causal model reads. `text` is the sentence as written, after a beginning-of-text piece. `authors`
          is as

          in the paper''s code: a text starts with what its tokenizer puts there, which for GPT-2 is nothing, and the estimate

          reads tokens joined by spaces. `mh`''s chain still reads the sentence as written; the other estimators have none.'
        enum:
        - text
        - authors
        title: Conventions
        type: string
    title: DeltaEnergy
    type: object
  ForwardCmi:
    additionalProperties: false
    description: What the choice of one word tells about a later one, given only what precedes the later one.
    properties:
      method:
        const: forward-cmi
        default: forward-cmi
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      pos:
        default: true
        description: Take candidates and outcomes from the lexicon's words for the gold tags.
        title: Pos
        type: boolean
      candidates:
        default: 12
        description: 'How many other words are tried in each word''s place. With 12, "dog" in "The dog barked" is replaced
          by 12 nouns

          in turn. Time grows in proportion, and the scores get less noisy.'
        minimum: 2
        title: Candidates
        type: integer
    title: ForwardCmi
    type: object
  GrammarTraining:
    additionalProperties: false
    description: A featurised DMV; with `depth`, an LC-DMV.
    properties:
      depth:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: The bound D on left-corner depth during training.
        title: Depth
      chunk:
        default: 3
        description: Centre-embedded chunks of at most this many words (xi) add no depth.
        exclusiveMinimum: 0
        title: Chunk
        type: integer
      leaves:
        default:
        - ADP
        - AUX
        - CCONJ
        - DET
        - PART
        - SCONJ
        description: Tags that take no dependents during training.
        items:
          enum:
          - ADJ
          - ADP
          - ADV
          - AUX
          - CCONJ
          - DET
          - INTJ
          - NOUN
          - NUM
          - PART
          - PRON
          - PROPN
          - PUNCT
          - SCONJ
          - SYM
          - VERB
          - X
          type: string
        title: Leaves
        type: array
      max_words:
        default: 15
        description: The longest training sentence.
        exclusiveMinimum: 0
        title: Max Words
        type: integer
      iterations:
        default: 100
        description: L-BFGS iterations.
        exclusiveMinimum: 0
        title: Iterations
        type: integer
      l2:
        default: 10
        description: The penalty is half of this times the squared weights.
        minimum: 0
        title: L2
        type: number
    title: GrammarTraining
    type: object
  Languages:
    additionalProperties: false
    description: 'The study of many languages: `snakemake languages`.'
    properties:
      compare:
        default: []
        description: 'PUD languages by name, such as Finnish, or keys of `datasets`. The table gives each, and their mean.

          Other UD treebanks, such as Faroese-OFT, are a group with a table of its own. Their test files are read.'
        items:
          type: string
        title: Compare
        type: array
      release:
        default: '2.7'
        description: The release of the PUD treebanks.
        title: Release
        type: string
      releases:
        additionalProperties:
          type: string
        description: Another release for some languages. The other UD treebanks are from 2.11, unless they are named here.
        title: Releases
        type: object
      beside:
        default: []
        description: More datasets to show, which stay out of the mean.
        items:
          type: string
        title: Beside
        type: array
      systems:
        default: []
        description: The systems to run on each.
        items:
          type: string
        title: Systems
        type: array
      control:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The one of them that the others are tested against.
        title: Control
      small_systems:
        default: []
        description: The systems to run on the other UD treebanks. They are tested against the first.
        items:
          type: string
        title: Small Systems
        type: array
      in_summary:
        default: false
        description: Add this study's rows to the table `summary`, so that the default target runs it too.
        title: In Summary
        type: boolean
      kept:
        default: []
        description: Systems whose trees an archive keeps for the explorer, on a seeded 200 sentences of each language.
        items:
          type: string
        title: Kept
        type: array
      layers:
        $ref: '#/$defs/Layers'
    title: Languages
    type: object
  Layers:
    additionalProperties: false
    description: The figure of accuracy by layer.
    properties:
      models:
        default: []
        description: 'Masked or causal models: keys of `models`, hub names or folders.'
        items:
          type: string
        title: Models
        type: array
      dataset:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: Heads are trained on the tags of its `train`, and measured on its sentences. Null leaves the figure out.
        title: Dataset
      sentences:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: 1000
        description: Train on a seeded sample of this many sentences.
        title: Sentences
    title: Layers
    type: object
  LstmPmi:
    additionalProperties: false
    description: CPMI from a recurrent language model that the workflow trains.
    properties:
      method:
        const: lstm-pmi
        default: lstm-pmi
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      training:
        $ref: '#/$defs/LstmTraining'
        description: The language model.
    title: LstmPmi
    type: object
  LstmTraining:
    additionalProperties: false
    description: A recurrent language model with tied embeddings. The defaults are the CPMI study's.
    properties:
      cell:
        default: lstm
        description: Plain, with ordered neurons, or with ordered neurons and supervised syntactic distances.
        enum:
        - lstm
        - onlstm
        - onlstm-syd
        title: Cell
        type: string
      embedding:
        default: 400
        description: Size of the embeddings and of the last layer.
        exclusiveMinimum: 0
        title: Embedding
        type: integer
      hidden:
        default: 1150
        description: Size of the other layers.
        exclusiveMinimum: 0
        title: Hidden
        type: integer
      layers:
        default: 3
        description: Recurrent layers.
        exclusiveMinimum: 0
        title: Layers
        type: integer
      chunk:
        default: 10
        description: Units under one entry of a master gate.
        exclusiveMinimum: 0
        title: Chunk
        type: integer
      vocabulary:
        default: 10000
        description: The most frequent words kept.
        exclusiveMinimum: 0
        title: Vocabulary
        type: integer
      epochs:
        default: 1000
        description: The most passes over the corpus.
        exclusiveMinimum: 0
        title: Epochs
        type: integer
      patience:
        default: 20
        description: Stop after this many epochs without a better held-out perplexity.
        exclusiveMinimum: 0
        title: Patience
        type: integer
      batch:
        default: 20
        description: How many sentences one training step reads.
        exclusiveMinimum: 0
        title: Batch
        type: integer
      optimiser:
        default: sgd
        description: '`sgd` turns into averaged SGD after five epochs without a gain.'
        enum:
        - sgd
        - adam
        title: Optimiser
        type: string
      rate:
        default: 30
        description: The learning rate.
        exclusiveMinimum: 0
        title: Rate
        type: number
      dropout:
        default: 0.45
        description: Dropout on outputs and recurrent weights; the other rates keep the study's proportion to it.
        exclusiveMaximum: 1
        minimum: 0
        title: Dropout
        type: number
      sentences:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Train on a seeded subsample of this size.
        title: Sentences
    title: LstmTraining
    type: object
  MaskedEmbedding:
    additionalProperties: false
    description: 'How far a word''s vector moves when another word is masked: one input a word.'
    properties:
      method:
        const: masked-embedding
        default: masked-embedding
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      layer:
        default: -1
        description: The layer whose vectors are compared; 0 is the embeddings and -1 the last.
        title: Layer
        type: integer
    title: MaskedEmbedding
    type: object
  MlmBias:
    additionalProperties: false
    description: Zhang and Hashimoto's Gibbs estimate of CMI, and their `conditional-pmi` from the same chains.
    properties:
      method:
        const: mlmbias
        default: mlmbias
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      sweeps:
        default: 2000
        description: 'How often each pair of word pieces is drawn again in its Gibbs chain. The first fifth is thrown away
          as burn-

          in.'
        minimum: 2
        title: Sweeps
        type: integer
      reach:
        default: 9
        description: Two word pieces that are further apart than this get a score of 0.
        exclusiveMinimum: 0
        title: Reach
        type: integer
    title: MlmBias
    type: object
  Model:
    anyOf:
    - type: string
      title: name
    - additionalProperties: false
      description: A pretrained model. A bare string is its name.
      properties:
        name:
          description: A hub name or a folder.
          title: Name
          type: string
        revision:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: A commit, tag or branch of the hub's repository. The commit that was used is recorded either way.
          title: Revision
        allow_pickle:
          default: false
          description: Load pickled weights if the model has no others.
          title: Allow Pickle
          type: boolean
      title: Model
      type: object
  OnePass:
    additionalProperties: false
    description: Directed scores and tags from one pass of a frozen encoder.
    properties:
      method:
        const: one-pass
        default: one-pass
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      encoder:
        default: encoder
        description: 'A masked or a causal model: a key of `models`, a hub name or a folder.'
        title: Encoder
        type: string
      retrain:
        default: false
        description: Train even if the package's weights were made with just these settings. With any others, training runs
          anyway.
        title: Retrain
        type: boolean
      layers:
        default:
        - 6
        - 8
        description: A word's state is the mean of these layers. The attention of all layers up to the highest is read.
        items:
          minimum: 0
          type: integer
        minItems: 1
        title: Layers
        type: array
      random_weights:
        default: false
        description: Replace the encoder's weights with random ones, to show what pretraining adds.
        title: Random Weights
        type: boolean
      training:
        anyOf:
        - $ref: '#/$defs/CoTraining'
        - type: 'null'
        default: null
        description: How the workflow trains the heads, or null for those that ship with the package.
    title: OnePass
    type: object
  Only:
    additionalProperties: false
    description: Narrows the default target, and the tables, to a part of config.
    properties:
      datasets:
        anyOf:
        - items:
            type: string
          type: array
        - type: 'null'
        default: null
        description: Keys of `datasets`. Left out, all of them.
        title: Datasets
      systems:
        anyOf:
        - items:
            type: string
          type: array
        - type: 'null'
        default: null
        description: Keys of `systems`, which are then in the tables whatever their own `tables` say. Left out, all of them.
        title: Systems
    title: Only
    type: object
  PerturbedMasking:
    additionalProperties: false
    description: How far a masked word's vector moves when a second word is masked too.
    properties:
      method:
        const: perturbed-masking
        default: perturbed-masking
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
    title: PerturbedMasking
    type: object
  Pmi:
    additionalProperties: false
    description: Contextual pointwise mutual information (CPMI).
    properties:
      method:
        const: pmi
        default: pmi
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      context:
        default: 0
        description: Add neighbouring sentences until the input has this many words.
        minimum: 0
        title: Context
        type: integer
      causal:
        default: false
        description: Use the causal model, hiding words from its attention.
        title: Causal
        type: boolean
    title: Pmi
    type: object
  PosPmi:
    additionalProperties: false
    description: CPMI between a word's tag, as a trained probe predicts it, and another word.
    properties:
      method:
        const: pos-pmi
        default: pos-pmi
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      context:
        default: 0
        description: Add neighbouring sentences until the input has this many words.
        minimum: 0
        title: Context
        type: integer
      training:
        $ref: '#/$defs/ProbeTraining'
        description: The probe.
    title: PosPmi
    type: object
  Prior:
    additionalProperties: false
    description: The universal rules, added to directed scores, without the terms that favour near words or need a word order.
    properties:
      weight:
        default: 0.4
        description: Multiplies the rules' scores.
        exclusiveMinimum: 0
        title: Weight
        type: number
      rules:
        $ref: '#/$defs/RuleTable'
        description: The rules.
    title: Prior
    type: object
  ProbeTraining:
    additionalProperties: false
    description: A tag probe on a masked model's frozen last layer.
    properties:
      probe:
        default: linear
        description: One affine layer, or that after an information bottleneck.
        enum:
        - linear
        - bottleneck
        title: Probe
        type: string
      beta:
        default: 1.0e-05
        description: The weight of the bottleneck's KL term.
        minimum: 0
        title: Beta
        type: number
      epochs:
        default: 40
        description: The most passes over the sentences.
        exclusiveMinimum: 0
        title: Epochs
        type: integer
      sentences:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Train on a seeded subsample of this size.
        title: Sentences
    title: ProbeTraining
    type: object
  Profile:
    additionalProperties: false
    description: 'What syntax some models know: `snakemake profile`.'
    properties:
      models:
        default: []
        description: 'Causal or masked models: keys of `models`, hub names, `name@revision` or folders. The others are each
          set against

          the first.'
        items:
          type: string
        title: Models
        type: array
      treebank:
        anyOf:
        - $ref: '#/$defs/Source'
        - type: 'null'
        default: null
        description: Gold trees with tags. Left out, the test file of the English Web Treebank, or another language's PUD.
      pairs:
        anyOf:
        - items:
            type: string
          type: array
        - type: 'null'
        default: null
        description: Files or folders of minimal pairs, or `blimp` or `syntaxgym`. Left out, `blimp` if the language is English.
        title: Pairs
      language:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The code of the data's language. Left out, that of the treebank or the pairs, or else `en`.
        title: Language
      full:
        default: false
        description: Take every sentence and every item, and not small samples of them.
        title: Full
        type: boolean
    title: Profile
    type: object
  Random:
    additionalProperties: false
    description: Independent uniform scores.
    properties:
      method:
        const: random
        default: random
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
    title: Random
    type: object
  Rates:
    additionalProperties: false
    description: The speeds, in GFLOP/s, behind cost estimates, the number of shards and cluster time limits.
    properties:
      cpu:
        default: 100
        description: One machine without a GPU.
        exclusiveMinimum: 0
        title: Cpu
        type: number
      gpu:
        default: 20000
        description: One GPU. If you set it, it holds for every scorer, whatever the pilot measured.
        exclusiveMinimum: 0
        title: Gpu
        type: number
      pilot:
        anyOf:
        - type: string
        - type: 'null'
        default: results/pilot
        description: A results folder. A scorer that ran there on a GPU, with the same models, is taken to have the speed
          it had.
        title: Pilot
    title: Rates
    type: object
  RefinedRules:
    additionalProperties: false
    description: The rules that teach the students, as a control for them.
    properties:
      method:
        const: refined-rules
        default: refined-rules
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      table:
        $ref: '#/$defs/RuleTable'
        description: The rules.
      refinements:
        $ref: '#/$defs/Refinements'
        description: The terms that are added.
    title: RefinedRules
    type: object
  Refinements:
    additionalProperties: false
    description: 'Terms that are added to the rules. A language is head-final if it is verb-final and has postpositions.


      A noun is a NOUN or a PROPN. Case, finite verbs, participles and relative pronouns are read from FEATS.'
    properties:
      genitive:
        default: 3
        description: A genitive with no ADP depends on the nearest noun, on the side that the language prefers.
        title: Genitive
        type: number
      other_case:
        default: -1
        description: A noun with no ADP, in another case than the genitive, depends on a noun whose case differs.
        title: Other Case
        type: number
      participle:
        default: 2
        description: A participle with no AUX depends on a noun.
        title: Participle
        type: number
      relative_clause:
        default: 3.5
        description: A clause with a relative pronoun depends on an earlier noun or pronoun.
        title: Relative Clause
        type: number
      finite_root:
        default: 1.5
        description: The root is a finite verb.
        title: Finite Root
        type: number
      clause_root:
        default: 2
        description: The root is a verb, or has an AUX.
        title: Clause Root
        type: number
      non_finite_root:
        default: -4
        description: The root is a verb with no AUX that is not finite, or it has a relative pronoun.
        title: Non Finite Root
        type: number
      across_subordinator:
        default: -2
        description: A word that is no clause has its head beyond a SCONJ or a relative pronoun.
        title: Across Subordinator
        type: number
      verb_before_head:
        default: -1.5
        description: A verb depends on a later verb or noun. Not in head-final languages.
        title: Verb Before Head
        type: number
      verb_before_noun:
        default: 1.5
        description: In a head-final language, a verb depends on one of the next two nouns, with no verb or punctuation between.
        title: Verb Before Noun
        type: number
      verb_after_verb:
        default: 1.5
        description: In a verb-final language, a verb depends on an earlier verb.
        title: Verb After Verb
        type: number
      after_noun:
        default: 2.5
        description: In a verb-final language with prepositions, such as Persian, a content word depends on an earlier noun.
        title: After Noun
        type: number
      noun_before_noun:
        default: -2.5
        description: A noun depends on a later noun, though it has a preposition, or though adjectives follow their nouns.
        title: Noun Before Noun
        type: number
      argument_of_noun:
        default: -1.5
        description: In a head-final language that has few postpositions, a noun or a pronoun depends on a later noun.
        title: Argument Of Noun
        type: number
      last_of_compound:
        default: 3.5
        description: In one that has many, a noun or a number depends on the last noun of its run.
        title: Last Of Compound
        type: number
      next_noun:
        default: 1
        description: A noun depends on the noun beside it, on the side where an adjective's noun stands.
        title: Next Noun
        type: number
      inside_compound:
        default: -2
        description: Where adjectives precede nouns, an ADJ, DET or ADP depends on a noun before a noun, neither a genitive.
        title: Inside Compound
        type: number
      name_chain:
        default: 1.5
        description: A PROPN depends on the PROPN before it.
        title: Name Chain
        type: number
      listed_noun:
        default: 1.5
        description: A noun with no ADP, after a punctuation mark, depends on an earlier noun, with no verb between.
        title: Listed Noun
        type: number
      measure:
        default: 6
        description: 'Where adjectives precede nouns, a noun with a NUM and no ADP depends on the ADJ or ADV after it: "days
          old".'
        title: Measure
        type: number
      verbal_adposition:
        default: -1.5
        description: A noun heads a phrase. It is multiplied by how much the phrase's adposition likes to stand beside verbs.
        title: Verbal Adposition
        type: number
      possessive:
        default: 1.5
        description: A pronoun depends on a later noun. It is multiplied by how much that pronoun likes to stand before nouns.
        title: Possessive
        type: number
      adposition_of_pronoun:
        default: 2
        description: An ADP depends on the pronoun beside it.
        title: Adposition Of Pronoun
        type: number
      intensifier:
        default: 1.5
        description: An ADV depends on the ADV, ADJ or NUM after it.
        title: Intensifier
        type: number
      conjunction_of_verb:
        default: 1.5
        description: A CCONJ depends on a verb.
        title: Conjunction Of Verb
        type: number
    title: Refinements
    type: object
  Report:
    additionalProperties: false
    description: What the paper's tables and figures show.
    properties:
      dataset:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The dataset of Tables 1 to 3 and Figures 2 to 5. If it is null or is left out by `only`, the first one.
        title: Dataset
      example:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The dataset whose first sentence is drawn in Figure 1.
        title: Example
      system:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The system of Figure 1 and of the ablation.
        title: System
      rival:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The system that Figure 4 sets against it.
        title: Rival
      perturbed:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The perturbed-masking scorer of Table 5.
        title: Perturbed
      paper:
        default: []
        description: The systems of Figures 2 and 3. If there are some, all those of Table 1 get two more figures.
        items:
          type: string
        title: Paper
        type: array
      grid:
        default: []
        description: The constraint sets of the table of every scorer under every set.
        items:
          type: string
        title: Grid
        type: array
      comparisons:
        default: []
        description: More pairs of systems to test. Each system is always tested against its control and against `system`.
        items:
          maxItems: 2
          minItems: 2
          prefixItems:
          - type: string
          - type: string
          type: array
        title: Comparisons
        type: array
      effects:
        default: []
        description: More pairs of systems whose Cohen's d is compared on `dataset`. `system` and `rival` always are.
        items:
          maxItems: 2
          minItems: 2
          prefixItems:
          - type: string
          - type: string
          type: array
        title: Effects
        type: array
      ladder:
        default: []
        description: Systems that estimate one score, from the roughest to the closest. Their d and UUAS are drawn against
          cost.
        items:
          type: string
        title: Ladder
        type: array
      sampler:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: 'A system that runs the paper''s sampler on a sample, where `system` is a cheaper estimate. The verdicts
          that it

          can decide rest on it.'
        title: Sampler
      names:
        additionalProperties:
          type: string
        description: What tables and figures call a system, where that is not its key.
        title: Names
        type: object
    title: Report
    type: object
  RuleTable:
    additionalProperties: false
    description: A key that is left out comes from `resources/rules.yaml`.
    properties:
      arcs:
        description: Scores by the tags of the head and the dependent.
        items:
          $ref: '#/$defs/ArcRule'
        title: Arcs
        type: array
      roots:
        additionalProperties:
          type: number
        description: Scores for being the root, by tag.
        propertyNames:
          enum:
          - ADJ
          - ADP
          - ADV
          - AUX
          - CCONJ
          - DET
          - INTJ
          - NOUN
          - NUM
          - PART
          - PRON
          - PROPN
          - PUNCT
          - SCONJ
          - SYM
          - VERB
          - X
        title: Roots
        type: object
      distance:
        description: The multiple of the log of an arc's length in words.
        title: Distance
        type: number
      across_punctuation:
        description: The score of an arc that passes over punctuation.
        title: Across Punctuation
        type: number
      across_verb:
        description: The score of an arc that passes over a verb, unless its dependent is one.
        title: Across Verb
        type: number
      name:
        description: The score of an arc from the first of a run of PROPN to another of them.
        title: Name
        type: number
      verb_final:
        description: In a verb-final language, the score of an arc from a head on the left to a word that is no function word.
        title: Verb Final
        type: number
      adjective_side:
        description: The score of an arc from a noun to an adjective on the side where the language's adjectives seldom stand.
        title: Adjective Side
        type: number
      compound_side:
        description: The same for an arc within a run of nouns, unless both are PROPN.
        title: Compound Side
        type: number
      wrong_side:
        description: The score of an arc whose head is on the other side than `sides` gives its dependent.
        title: Wrong Side
        type: number
      sides:
        additionalProperties:
          enum:
          - left
          - right
          - learnt
          type: string
        description: Where a tag's head lies. `learnt` reads it from the treebank, and scales `wrong_side` by how clear it
          is.
        propertyNames:
          enum:
          - ADJ
          - ADP
          - ADV
          - AUX
          - CCONJ
          - DET
          - INTJ
          - NOUN
          - NUM
          - PART
          - PRON
          - PROPN
          - PUNCT
          - SCONJ
          - SYM
          - VERB
          - X
        title: Sides
        type: object
      second_order:
        anyOf:
        - $ref: '#/$defs/SecondOrder'
        - type: 'null'
        description: Terms for coordination, subordination and copulas, or null for none.
    title: RuleTable
    type: object
  Rules:
    additionalProperties: false
    description: 'Directed scores from tags alone: the control for any system that is given tags.'
    properties:
      method:
        const: rules
        default: rules
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      table:
        $ref: '#/$defs/RuleTable'
        description: The rules.
    title: Rules
    type: object
  SecondOrder:
    additionalProperties: false
    description: Terms that depend on a word's own dependents. Each is multiplied by the probability that it applies.
    properties:
      copular:
        default: 0
        description: A word that has an AUX and is no verb takes this share of what a verb scores more, as a head and as the
          root.
        title: Copular
        type: number
      marked_root:
        default: 0
        description: The root has an ADP and no AUX, or is a verb with a SCONJ or a PART, or has a CCONJ past the second word.
        title: Marked Root
        type: number
      later_root:
        default: 0
        description: For each of up to two clauses before the root that have no SCONJ, PART or CCONJ. Not in verb-final languages.
        title: Later Root
        type: number
      conjunct_before_head:
        default: 0
        description: A word with a CCONJ has its head to its right.
        title: Conjunct Before Head
        type: number
      conjunct_of_another_tag:
        default: 0
        description: A word with a CCONJ has a head of another tag.
        title: Conjunct Of Another Tag
        type: number
      clause_before_head:
        default: 0
        description: A clause with no SCONJ or PART has a later clause as its head. Not in verb-final languages.
        title: Clause Before Head
        type: number
      across_adposition:
        default: 0
        description: A word with an ADP heads a noun that has none, on the side where the ADP is.
        title: Across Adposition
        type: number
      noun_over_verb:
        default: 0
        description: A NOUN or PROPN heads a VERB. It is added with these terms, so that it does not sway their probabilities.
        title: Noun Over Verb
        type: number
    title: SecondOrder
    type: object
  Source:
    anyOf:
    - type: string
      title: url
    - additionalProperties: false
      description: 'A treebank: give one of `ud`, `url` and `path`. A bare string, or a list of them, is a `url` or a `path`.'
      properties:
        ud:
          anyOf:
          - pattern: ^[\w-]+-\w+$
            type: string
          - type: 'null'
          default: null
          description: A Universal Dependencies treebank, such as English-EWT.
          title: Ud
        release:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: 'Its release, in quotes: "2.11".'
          title: Release
        split:
          default: test
          description: Its split.
          enum:
          - train
          - dev
          - test
          title: Split
          type: string
        language:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The code that starts its file names. Left out, it is looked up when the treebank is fetched.
          title: Language
        url:
          anyOf:
          - pattern: ^https?://
            type: string
          - items:
              pattern: ^https?://
              type: string
            type: array
          - type: 'null'
          default: null
          description: An address to download, or a list of them to join.
          title: Url
        path:
          anyOf:
          - type: string
          - items:
              type: string
            type: array
          - type: 'null'
          default: null
          description: A local file, a pattern such as `parts/*.conllu`, or a list of either. Left null, the dataset is not
            run.
          title: Path
        sha256:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The file's checksum. Without one, that of the first download is recorded and enforced.
          title: Sha256
        converter:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: A note for provenance, such as the version of the converter that made the file.
          title: Converter
      title: Source
      type: object
    - type: array
      items:
        type: string
  Student:
    additionalProperties: false
    description: Directed scores, tags and relations from a fine-tuned encoder. It needs no tags and no rules when it parses.
    properties:
      method:
        const: student
        default: student
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      encoder:
        default: encoder
        description: 'A masked or a causal model: a key of `models`, a hub name or a folder.'
        title: Encoder
        type: string
      retrain:
        default: false
        description: Train even if the package's weights were made with just these settings. With any others, training runs
          anyway.
        title: Retrain
        type: boolean
      depth:
        default: 8
        description: How many of the encoder's layers are kept.
        exclusiveMinimum: 0
        title: Depth
        type: integer
      training:
        anyOf:
        - $ref: '#/$defs/Teaching'
        - type: 'null'
        default: null
        description: How the workflow trains it, or null for weights that ship with the package.
      shipped:
        default: student
        description: Which of the package's weights those are.
        enum:
        - student
        - student-small
        - transfer
        title: Shipped
        type: string
    title: Student
    type: object
  Switch:
    additionalProperties: false
    description: A part of the report's system that the ablation turns off. Give one of `scorer`, `system` and `constraints`.
    properties:
      title:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: What Table 3 and Figure 5 call it, if not its key.
        title: Title
      scorer:
        additionalProperties: true
        description: 'Settings that turn it off in each scorer that has them, as in `{pos: false}`. The scorer runs again.'
        title: Scorer
        type: object
      system:
        additionalProperties: true
        description: 'Settings that turn it off in the system, as in `{standardise: false}`.'
        title: System
        type: object
      constraints:
        additionalProperties: true
        description: 'Settings that turn it off in the system''s constraint set, as in `{forest: false}`.'
        title: Constraints
        type: object
    title: Switch
    type: object
  System:
    additionalProperties: false
    description: Scores, how they are combined, and constraints; or else a grammar.
    properties:
      scores:
        default: []
        description: The matrices to add up.
        items:
          $ref: '#/$defs/Term'
        title: Scores
        type: array
      absolute:
        default: false
        description: Take absolute values before symmetrising.
        title: Absolute
        type: boolean
      symmetrise:
        default: sum
        description: 'How the two scores of a pair, i to j and j to i, become one. `sum` adds them, `none` takes the higher,
          and `triu`

          and `tril` keep the upper or the lower triangle of the matrix.'
        enum:
        - sum
        - triu
        - tril
        - none
        title: Symmetrise
        type: string
      standardise:
        default: false
        description: 'Scale each matrix to unit variance within the sentence, before adding. Scores that cannot be negative,
          such as

          delta-energy, have their logs taken first. PMI and your own methods'' scores are taken as they are.'
        title: Standardise
        type: boolean
      distance:
        default: 0
        description: Add this multiple of log distance; a positive one offsets a bias toward near words.
        title: Distance
        type: number
      prior:
        anyOf:
        - $ref: '#/$defs/Prior'
        - type: 'null'
        default: null
        description: Add the rules to the sum, which needs directed scores and tags.
      retag:
        default: false
        description: Ignore the given tags, and use those of a scorer that has a tagger.
        title: Retag
        type: boolean
      language:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The code of the one language that its models and sides suit. Using it on another gives a warning.
        title: Language
      constraints:
        default: none
        description: A key of `constraints`. For a grammar, it sets only those of the control.
        title: Constraints
        type: string
      tables:
        default:
        - table1
        - table2
        - table4
        - grid
        description: The tables that list the system.
        items:
          enum:
          - table1
          - table2
          - table4
          - grid
          type: string
        title: Tables
        type: array
      grammar:
        anyOf:
        - $ref: '#/$defs/GrammarTraining'
        - type: 'null'
        default: null
        description: Train a DMV on tags and parse with it, instead of reading scores.
    title: System
    type: object
  Teaching:
    additionalProperties: false
    description: The teacher parses the texts, given their tags and features, and the student learns its trees and those tags.
    properties:
      texts:
        description: What to train on.
        items:
          $ref: '#/$defs/TrainingText'
        minItems: 1
        title: Texts
        type: array
      max_tokens:
        default: 40
        description: Leave out longer sentences.
        exclusiveMinimum: 0
        title: Max Tokens
        type: integer
      teacher:
        anyOf:
        - type: string
        - type: 'null'
        default: one-pass
        description: A one-pass scorer. With null, the student learns the gold trees instead, and tables flag it as supervised.
        title: Teacher
      rules:
        $ref: '#/$defs/RuleTable'
        description: The rules that are added to the teacher's scores.
      refinements:
        $ref: '#/$defs/Refinements'
        description: The terms that are added to those rules.
      rules_weight:
        default: 0.6
        description: Multiplies the rules' scores.
        exclusiveMinimum: 0
        title: Rules Weight
        type: number
      sharpness:
        default: 2
        description: Multiplies the teacher's scores, so that it is surer of its best tree.
        exclusiveMinimum: 0
        title: Sharpness
        type: number
      units:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: 'Keep only this many units of each feed-forward layer, for speed: those that vary most on the texts.'
        title: Units
      tuned_layers:
        default: 3
        description: How many of the last layers learn. The embeddings never do.
        exclusiveMinimum: 0
        title: Tuned Layers
        type: integer
      epochs:
        default: 1
        description: How often the student reads the texts.
        exclusiveMinimum: 0
        title: Epochs
        type: integer
      rate:
        default: 0.0002
        description: AdamW's learning rate in the encoder. It rises for a twentieth of the steps, and then falls to 0.
        exclusiveMinimum: 0
        title: Rate
        type: number
      batch:
        default: 500
        description: Pieces in a batch.
        exclusiveMinimum: 0
        title: Batch
        type: integer
      masking:
        default: 0
        description: 'The share of words that are masked in training, so that the student learns to do without a word that
          it does not

          know.'
        exclusiveMaximum: 1
        minimum: 0
        title: Masking
        type: number
      bfloat16:
        default: false
        description: Tune in bfloat16, which is faster, on a machine that has it.
        title: Bfloat16
        type: boolean
    title: Teaching
    type: object
  Term:
    anyOf:
    - type: string
      title: scorer
    - additionalProperties: false
      description: 'One stored matrix. `name` is short for `{scorer: name}`.'
      properties:
        scorer:
          description: A key of `scorers`.
          title: Scorer
          type: string
        quantity:
          default: score
          description: Which of the scorer's matrices, such as `cmi`.
          title: Quantity
          type: string
        weight:
          default: 1
          description: Its weight in the sum.
          title: Weight
          type: number
      title: Term
      type: object
  TrainingText:
    additionalProperties: false
    description: A tagged treebank in one language. Its heads may be missing, and only a supervised student reads them.
    properties:
      source:
        $ref: '#/$defs/Source'
        description: The treebank.
      sentences:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Use a seeded sample of this many sentences. Each takes about 100 KB of memory.
        title: Sentences
    title: TrainingText
    type: object
  Word2Vec:
    additionalProperties: false
    description: One word's input vector times the other's output vector.
    properties:
      method:
        const: word2vec
        default: word2vec
        title: Method
        type: string
      target:
        default: target
        description: 'The causal model: a key of `models`, a hub name or a folder.'
        title: Target
        type: string
      proposal:
        default: proposal
        description: 'The masked model: a key of `models`, a hub name or a folder.'
        title: Proposal
        type: string
      window:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored.
        title: Window
      subsample:
        anyOf:
        - exclusiveMinimum: 0
          type: integer
        - type: 'null'
        default: null
        description: Score only this many of a dataset's sentences; tables say so.
        title: Subsample
      precision:
        anyOf:
        - enum:
          - float32
          - half
          - float16
          - bfloat16
          - int8
          type: string
        - type: 'null'
        default: null
        description: Overrides the top-level `precision`.
        title: Precision
      shards:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000
          type: integer
        - type: 'null'
        default: null
        description: Overrides the top-level `shards`.
        title: Shards
      training:
        $ref: '#/$defs/Word2VecTraining'
        description: The skip-gram model.
    title: Word2Vec
    type: object
  Word2VecTraining:
    additionalProperties: false
    description: Skip-gram with negative sampling.
    properties:
      size:
        default: 300
        description: Dimensions of a vector.
        exclusiveMinimum: 0
        title: Size
        type: integer
      window:
        default: 5
        description: Context words on either side.
        exclusiveMinimum: 0
        title: Window
        type: integer
      epochs:
        default: 20
        description: Passes over the corpus.
        exclusiveMinimum: 0
        title: Epochs
        type: integer
      min_count:
        default: 2
        description: Rarer words are unknown.
        exclusiveMinimum: 0
        title: Min Count
        type: integer
    title: Word2VecTraining
    type: object
additionalProperties: false
description: deltaparse's configuration.
properties:
  device:
    default: auto
    description: '`auto` is CUDA, else Apple''s MPS, else the CPU. `cpu` lets a job run there in spite of `require_gpu`.'
    title: Device
    type: string
  precision:
    default: float32
    description: 'The number format in which a model''s layers run: `float32`, `float16`, `bfloat16`, `half` or `int8`. All
      but the

      first are faster, and move scores slightly. `half` is bfloat16 on a CPU and for a model that was trained in it, and

      otherwise float16. The last layer, which gives word probabilities, stays float32 (TF32 on CUDA), but for its sum

      under `int8`. On a GPU, `int8` runs as `half`.'
    enum:
    - float32
    - half
    - float16
    - bfloat16
    - int8
    title: Precision
    type: string
  models:
    additionalProperties:
      anyOf:
      - $ref: '#/$defs/Model'
      - type: 'null'
    description: Models by role. Scorers use `target` and `proposal` unless they name another.
    title: Models
    type: object
  scorers:
    description: Scorers by name. One that no system uses gets a system of its own name.
    title: Scorers
    type: object
    additionalProperties:
      anyOf:
      - $ref: '#/$defs/Baseline'
      - $ref: '#/$defs/Random'
      - $ref: '#/$defs/Rules'
      - $ref: '#/$defs/RefinedRules'
      - $ref: '#/$defs/OnePass'
      - $ref: '#/$defs/Student'
      - $ref: '#/$defs/ForwardCmi'
      - $ref: '#/$defs/DeltaEnergy'
      - $ref: '#/$defs/Pmi'
      - $ref: '#/$defs/PosPmi'
      - $ref: '#/$defs/PerturbedMasking'
      - $ref: '#/$defs/MaskedEmbedding'
      - $ref: '#/$defs/MlmBias'
      - $ref: '#/$defs/CorpusPmi'
      - $ref: '#/$defs/Word2Vec'
      - $ref: '#/$defs/LstmPmi'
      - $ref: '#/$defs/Custom'
      - type: 'null'
  constraints:
    description: Constraint sets by name.
    title: Constraints
    type: object
    additionalProperties:
      anyOf:
      - $ref: '#/$defs/Constraints'
      - type: 'null'
  systems:
    description: Systems by name.
    title: Systems
    type: object
    additionalProperties:
      anyOf:
      - $ref: '#/$defs/System'
      - type: 'null'
  require_gpu:
    default: false
    description: Stop before any download if there is neither a GPU nor a cluster, and fail a job that cannot use its GPU.
    title: Require Gpu
    type: boolean
  threads:
    default: 1
    description: Cores for each job that runs a model.
    exclusiveMinimum: 0
    title: Threads
    type: integer
  shards:
    anyOf:
    - exclusiveMinimum: 0
      maximum: 10000
      type: integer
    - type: 'null'
    default: 1
    description: 'Into how many jobs each scorer''s work on a dataset is split. With `shards: 4`, four GPUs can share it.
      Null picks

      the number from the estimated cost. Scores do not depend on it.'
    title: Shards
  shard_minutes:
    default: 240
    description: 'With `shards: null`, the estimated GPU time that a shard may hold.'
    exclusiveMinimum: 0
    title: Shard Minutes
    type: integer
  max_minutes:
    default: 1440
    description: No job asks a cluster for more time than this, even on a retry. Set it to your partition's limit.
    exclusiveMinimum: 0
    title: Max Minutes
    type: integer
  seeds:
    default:
    - 0
    description: 'A scorer that draws random words runs once for each seed. With `seeds: [0, 1, 2]`, tables give the result
      of

      seed 0, and the standard deviation over all three.'
    items:
      minimum: 0
      type: integer
    minItems: 1
    title: Seeds
    type: array
  sample_seed:
    default: 0
    description: The seed for choosing subsamples of sentences, and for training.
    minimum: 0
    title: Sample Seed
    type: integer
  rates:
    $ref: '#/$defs/Rates'
    description: Assumed and measured speeds.
  datasets:
    description: Datasets by name.
    title: Datasets
    type: object
    additionalProperties:
      anyOf:
      - $ref: '#/$defs/Dataset'
      - type: 'null'
  report:
    $ref: '#/$defs/Report'
  ablation:
    description: The switches of Table 3 and Figure 5, by name. If no file has this key, they are the paper's three.
    maxLength: 6
    title: Ablation
    type: object
    additionalProperties:
      anyOf:
      - $ref: '#/$defs/Switch'
      - type: 'null'
  only:
    $ref: '#/$defs/Only'
    description: Make only this part.
  compare:
    anyOf:
    - $ref: '#/$defs/Compare'
    - type: 'null'
    - type: array
      items:
        type: string
    default: null
    description: 'Models or systems to compare. It may be a plain list: `compare: [one-pass, rules]` compares systems, since
      its

      first name is a system''s. Any other list is read as models.'
  cpmi:
    $ref: '#/$defs/Cpmi'
    description: The CPMI study.
  languages:
    $ref: '#/$defs/Languages'
    description: The study of twenty languages, and of a model's layers.
  profile:
    $ref: '#/$defs/Profile'
    description: The models to profile, and their data. It may be a plain list of models.
  pathvars:
    additionalProperties:
      type: string
    description: 'Snakemake''s: `results` moves the results folder.'
    title: Pathvars
    type: object
title: Config
type: object
