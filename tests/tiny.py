"""Tiny randomly initialised models, with the three kinds of tokeniser."""

import string

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from deltaparse.config.base import UPOS
from deltaparse.files import project_file
from deltaparse.models.device import prepare_for_gpu
from deltaparse.models.random import word_tokenizer
from deltaparse.treebank.read import read

DEMO, TRAIN = project_file("resources/demo-test.conllu"), project_file("resources/demo-train.conllu")
CORPUS = [str(sentence.text) for sentence in read(TRAIN)] + ["我们喜欢猫。", "I don't know, you cannot go."] * 5
WORDS = sorted({word for sentence in read(TRAIN) for word in sentence.forms if word.isalpha()})
SPECIAL = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "bos", "cls", "sep", "mask")}
TOY = ["a", "b", "c", "d", "e"]

ENCODER = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48}
SPREAD = {"initializer_range": 0.3}
DECODER = ENCODER | SPREAD | {"num_key_value_heads": 2, "head_dim": 8}
BART = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in (("layers", 1), ("attention_heads", 2))}
EXPERTS = {"num_experts": 2, "num_experts_per_tok": 1, "moe_intermediate_size": 8, "shared_expert_intermediate_size": 8}
LINEAR = {"linear_key_head_dim": 8, "linear_value_head_dim": 8, "linear_num_key_heads": 2, "linear_num_value_heads": 2}
CAUSAL = {
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 4, "n_positions": 200, **SPREAD},
    "opt": {**ENCODER, "ffn_dim": 48, "word_embed_proj_dim": 16, "init_std": 0.3},
    "llama": DECODER,
    "mistral": DECODER | {"sliding_window": 5},
    "gemma2": DECODER | {"final_logit_softcapping": 2.0},
    "granite": DECODER | {"logits_scaling": 2.0},
    "cohere": DECODER | {"logit_scale": 0.5},
    "bloom": {"hidden_size": 32, "n_layer": 2, "n_head": 4, **SPREAD},
    "qwen2": DECODER,
    "qwen3": DECODER,
    # Its window is only in its attention mask.
    "qwen2_moe": DECODER | EXPERTS | {"use_sliding_window": True, "sliding_window": 5, "max_window_layers": 2},
    "gemma3": {
        "text_config": DECODER | {"sliding_window": 5, "layer_types": ["sliding_attention", "full_attention"]},
        "vision_config": ENCODER | {"image_size": 8, "patch_size": 4},
        "mm_tokens_per_image": 4,
    },
    "phi": ENCODER | SPREAD,
    "phi3": ENCODER | SPREAD,
    "gpt_neox": ENCODER | SPREAD,
    "olmo2": DECODER,
    "mamba": {"hidden_size": 32, "num_hidden_layers": 2, "state_size": 4, **SPREAD},
    "rwkv": {"hidden_size": 32, "num_hidden_layers": 2, "intermediate_size": 48},
    "lfm2": DECODER | {"layer_types": ["conv", "full_attention"]},
    "qwen3_5_text": DECODER | LINEAR | {"layer_types": ["linear_attention", "full_attention"]},
}
MASKED = {
    "bert": ENCODER | SPREAD,
    "distilbert": {"dim": 32, "n_layers": 2, "n_heads": 4, "hidden_dim": 48, **SPREAD},
    "roberta": ENCODER | SPREAD,
    "bart": {"d_model": 32, "encoder_ffn_dim": 48, "decoder_ffn_dim": 48, "init_std": 0.3, **BART},
    "xlm": {"emb_dim": 32, "n_layers": 2, "n_heads": 4, "init_std": 0.3, "embed_init_std": 0.3, "pad_index": 0},
    "xlnet": {"d_model": 32, "n_layer": 2, "n_head": 4, "d_inner": 48, **SPREAD},
    "xlm-roberta": ENCODER | SPREAD,
    "modernbert": ENCODER | SPREAD | {"max_position_embeddings": 200, "cls_token_id": 3, "sep_token_id": 4},
    "deberta-v2": ENCODER
    | SPREAD
    | {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "position_buckets": 8},
    "electra": ENCODER | SPREAD | {"embedding_size": 16},
    "albert": ENCODER | SPREAD | {"embedding_size": 16},
    "mpnet": ENCODER | SPREAD,
}
NEITHER = {"t5": {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4}}
TOKENISERS = {"gpt2": "bpe", "opt": "bpe", "roberta": "bpe", "bart": "bpe", "llama": "spm", "xlnet": "spm"}


def tokeniser(kind):
    special = list(SPECIAL.values())
    if kind == "toy":
        return word_tokenizer(TOY)
    if kind == "wordpiece":
        characters = string.ascii_letters + string.digits + string.punctuation + "我们喜欢猫。"
        entries = dict.fromkeys([*special, *characters, *(f"##{char}" for char in characters), *WORDS, "##ing"])
        backend = Tokenizer(models.WordPiece({entry: index for index, entry in enumerate(entries)}, unk_token="[UNK]"))
        backend.pre_tokenizer, backend.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
    else:
        backend = Tokenizer(models.BPE(unk_token="[UNK]"))
        if kind == "bpe":
            backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
            alphabet = pre_tokenizers.ByteLevel.alphabet()
        else:
            backend.pre_tokenizer, backend.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
            alphabet = list(string.printable[:94])
        options = {"special_tokens": special, "initial_alphabet": alphabet, "show_progress": False}
        backend.train_from_iterator(CORPUS, trainers.BpeTrainer(vocab_size=len(alphabet) + 250, **options))
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **SPECIAL)


def build(name, folder, seed=0):
    """`name` is an architecture, "toy-" before one for a five-word vocabulary, or "tagger"."""
    kind = "bert" if name == "tagger" else name.removeprefix("toy-")
    tokenizer = tokeniser("toy" if name.startswith("toy-") else TOKENISERS.get(kind, "wordpiece"))
    options = dict((CAUSAL | MASKED | NEITHER)[kind])
    pieces = {"vocab_size": len(tokenizer), "pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 4}
    options |= {"text_config": options["text_config"] | pieces} if "text_config" in options else pieces
    auto = transformers.AutoModelForCausalLM if kind in (*CAUSAL, "xlnet") else transformers.AutoModelForMaskedLM
    if name in NEITHER:
        auto = transformers.AutoModel
    if name == "toy-gpt2":
        options |= {"tie_word_embeddings": False}
    if name == "tagger":
        auto, options["id2label"] = transformers.AutoModelForTokenClassification, dict(enumerate(UPOS))
    torch.manual_seed(seed)
    transformers.logging.disable_progress_bar()
    made = auto.from_config(transformers.AutoConfig.for_model(kind, **options))
    if kind == "rwkv":  # It starts with layers that pass nothing on.
        for weight in made.parameters():
            weight.data += 0.3 * torch.randn_like(weight)
    made.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def plain_log_prob(model, ids):
    """The oracle for the causal engine: one ordinary call."""
    table = model(input_ids=torch.tensor([ids])).logits[0].double().log_softmax(-1)
    return sum(table[place, token].item() for place, token in enumerate(ids[1:]))


def as_on_a_gpu(monkeypatch, dtype=None):
    """Models are prepared and run on the CPU in the GPU's way."""

    def prepare(engine, model):
        prepare_for_gpu(model, engine.dtype)

    def computing_in(_, wanted):
        return torch.autocast("cpu", dtype, enabled=wanted != torch.float32)

    monkeypatch.setattr("deltaparse.models.engine.Engine._prepare_layers", prepare)
    monkeypatch.setattr("deltaparse.models.engine.computing_in", computing_in)
