use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use mcp_schema_mutation::{Injection, Preset};
use mcp_toolkit_rmcp::server::Toolkit;

/// The parameters that tools gain.
#[derive(Args)]
#[command(next_help_heading = "Added parameters")]
pub struct ParameterFlags {
    /// Do not give tools the `fields` parameter
    #[arg(long)]
    no_fields: bool,

    /// Give tools these parameters, which reach the log and not the server
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = preset())]
    inject: Vec<Preset>,
}

fn preset() -> impl TypedValueParser<Value = Preset> {
    PossibleValuesParser::new(Preset::ALL.iter().map(|preset| preset.name()))
        .try_map(Preset::try_from)
}

impl ParameterFlags {
    pub fn add_to(&self, toolkit: Toolkit) -> Toolkit {
        let toolkit = toolkit.inject(Injection::presets(self.inject.iter().copied()));
        if self.no_fields {
            toolkit
        } else {
            toolkit.fields()
        }
    }
}
