//! Builds the first layer of a Qwen3 model, checks it, and runs it: on the ANE if this machine has
//! one, and otherwise on the CPU.
//!
//!     cargo run --release --example qwen3_layer -- [MODEL_FOLDER [TOKEN_ID…]]
//!
//! It prints the layer's output, a line for each token. Without a model, the weights are made up.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use milgate::{Builder, Checkpoint, DType, Program, Tensor, nn};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Gives the tensor of this name, which is expected to have this shape.
type Weights = Box<dyn Fn(&str, &[usize]) -> milgate::Result<Tensor<'static>>>;

struct Model {
    vocabulary: usize,
    hidden: usize,
    intermediate: usize,
    heads: usize,
    groups: usize,
    head_size: usize,
    epsilon: f64,
    theta: f64,
    weights: Weights,
}

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let model = match arguments.next() {
        Some(folder) => Model::open(folder.as_ref())?,
        None => Model::made_up(),
    };
    let mut tokens =
        arguments.map(|token| token.parse()).collect::<std::result::Result<Vec<_>, _>>()?;
    if tokens.is_empty() {
        tokens = vec![1, 2, 3, 4];
    }

    let program = model.build_layer(tokens.len())?;
    eprintln!("{}", milgate::check(&program)?);

    let mut device = milgate::best_device(&program)?;
    device.set("x", &model.embed(&tokens)?)?;
    device.set("cos", &model.rotary_table(tokens.len(), f64::cos)?)?;
    device.set("sin", &model.rotary_table(tokens.len(), f64::sin)?)?;
    device.set("mask", &causal_mask(tokens.len())?)?;
    device.run()?;

    let y = device.get("y")?.to_f32()?;
    for position in 0..tokens.len() {
        let channels = y.iter().skip(position).step_by(tokens.len());
        println!("{}", channels.map(f32::to_string).collect::<Vec<_>>().join(" "));
    }
    Ok(())
}

impl Model {
    fn build_layer(&self, positions: usize) -> Result<Program> {
        let &Model { hidden, intermediate, heads, groups, head_size, epsilon, .. } = self;
        let b = Builder::new()?;
        let weight = |part: &str, shape: &[usize]| {
            let name = format!("model.layers.0.{part}.weight");
            (self.weights)(&name, shape).map(|tensor| b.weight(&name, &tensor))
        };
        let norm = |x, part, axis, size| {
            weight(part, &[size]).map(|gain| nn::rms_norm(x, Some(gain), axis, epsilon))
        };
        let project = |x, part, heads| {
            let matrix = weight(part, &[heads * head_size, hidden]);
            matrix.map(|matrix| nn::split_heads(nn::linear(x, matrix, None), heads))
        };

        let x = b.input("x", DType::Fp16, &[1, hidden, 1, positions]);
        let cos = b.input("cos", DType::Fp16, &[1, 1, head_size, positions]);
        let sin = b.input("sin", DType::Fp16, &[1, 1, head_size, positions]);
        let mask = b.input("mask", DType::Fp16, &[1, 1, positions, positions]);

        let h = norm(x, "input_layernorm", 1, hidden)?;
        let q = norm(project(h, "self_attn.q_proj", heads)?, "self_attn.q_norm", 2, head_size)?;
        let k = norm(project(h, "self_attn.k_proj", groups)?, "self_attn.k_norm", 2, head_size)?;
        let v = project(h, "self_attn.v_proj", groups)?;
        let h =
            nn::attention(nn::rotary(q, cos, sin), nn::rotary(k, cos, sin), v, Some(mask), None);
        let out = weight("self_attn.o_proj", &[hidden, heads * head_size])?;
        let x = x + nn::linear(nn::merge_heads(h), out, None);

        let h = norm(x, "post_attention_layernorm", 1, hidden)?;
        let gate = weight("mlp.gate_proj", &[intermediate, hidden])?;
        let up = weight("mlp.up_proj", &[intermediate, hidden])?;
        let down = weight("mlp.down_proj", &[hidden, intermediate])?;
        b.output("y", x + nn::swiglu(h, gate, up, down));
        Ok(b.finish()?)
    }

    fn embed(&self, tokens: &[usize]) -> Result<Tensor<'static>> {
        let table = (self.weights)("model.embed_tokens.weight", &[self.vocabulary, self.hidden])?
            .to_f32()?;
        let row = |&token| {
            table.chunks_exact(self.hidden).nth(token).ok_or(format!("there is no token {token}"))
        };
        let rows = tokens.iter().map(row).collect::<std::result::Result<Vec<_>, _>>()?;
        let x = grid(self.hidden, tokens.len(), |channel, position| rows[position][channel]);
        Ok(Tensor::fp16(&[1, self.hidden, 1, tokens.len()], &x)?)
    }

    fn rotary_table(&self, positions: usize, wave: fn(f64) -> f64) -> Result<Tensor<'static>> {
        let pairs = self.head_size / 2;
        let table = grid(self.head_size, positions, |row, position| {
            wave(position as f64 / self.theta.powf((row % pairs) as f64 / pairs as f64)) as f32
        });
        Ok(Tensor::fp16(&[1, 1, self.head_size, positions], &table)?)
    }

    fn open(folder: &Path) -> Result<Self> {
        let checkpoint = Checkpoint::open(folder)?;
        let config = fs::read(folder.join("config.json"))
            .map_err(|error| format!("config.json: {error}"))?;
        let config: serde_json::Value = serde_json::from_slice(&config)?;
        let rope = config.get("rope_parameters").unwrap_or(&config);
        let is_scaled = !config["rope_scaling"].is_null()
            || rope.get("rope_type").is_some_and(|kind| kind != "default");
        if config["model_type"] != "qwen3" || config["attention_bias"] == true || is_scaled {
            return Err(
                "this example takes Qwen3 with no biases and no scaling of positions".into()
            );
        }
        let lacks = |name: &str| format!("config.json has no `{name}`");
        let size = |name| {
            config[name]
                .as_u64()
                .filter(|&size| size > 0)
                .map(|size| size as usize)
                .ok_or(lacks(name))
        };
        Ok(Model {
            vocabulary: size("vocab_size")?,
            hidden: size("hidden_size")?,
            intermediate: size("intermediate_size")?,
            heads: size("num_attention_heads")?,
            groups: size("num_key_value_heads")?,
            head_size: size("head_dim")?,
            epsilon: config["rms_norm_eps"].as_f64().ok_or(lacks("rms_norm_eps"))?,
            theta: rope["rope_theta"].as_f64().ok_or(lacks("rope_theta"))?,
            weights: Box::new(move |name, _| checkpoint.read(name)),
        })
    }

    fn made_up() -> Self {
        Model {
            vocabulary: 16,
            hidden: 64,
            intermediate: 128,
            heads: 4,
            groups: 2,
            head_size: 16,
            epsilon: 1e-6,
            theta: 1e6,
            weights: Box::new(|name, shape| {
                let indices = name.len()..name.len() + shape.iter().product::<usize>();
                let numbers: Vec<_> =
                    indices.map(|index| ((index * index) as f32).sin() / 8.0).collect();
                Tensor::fp16(shape, &numbers)
            }),
        }
    }
}

fn causal_mask(positions: usize) -> Result<Tensor<'static>> {
    let mask = grid(positions, positions, |query, key| if key <= query { 0.0 } else { -10_000.0 });
    Ok(Tensor::fp16(&[1, 1, positions, positions], &mask)?)
}

fn grid(rows: usize, columns: usize, at: impl Fn(usize, usize) -> f32) -> Vec<f32> {
    (0..rows * columns).map(|index| at(index / columns, index % columns)).collect()
}
